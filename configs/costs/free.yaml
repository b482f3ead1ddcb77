# No costs. This flatters, and the run says so.
costs: {}
