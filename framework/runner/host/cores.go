package host

// SetCores sets the cores that later jobs share. The host must be idle, and its limit on processes stays as it was.
func (h *Host) SetCores(cores int) { h.workers = cores }
