# Archives for three systems, in dist/. Go stamps the tag and the commit into each program, where `bt version` reads them.
version: 2
project_name: candlebench
builds:
  - &build
    id: bt
    main: ./cmd/bt
    binary: bt
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath, -buildvcs=true]
    ldflags: [-s -w]
    mod_timestamp: "{{ .CommitTimestamp }}"
    hooks:
      post: go run ./cmd/notices "{{ .Path }}"
  # Loading CUDA at run time takes glibc's loader, which some systems lack.
  - <<: *build
    id: static
    goos: [linux]
    tags: [nocuda]
archives:
  - &archive
    id: bt
    ids: [bt]
    formats: [tar.gz]
    format_overrides:
      - {goos: windows, formats: [zip]}
    wrap_in_directory: true
    files:
      - README.md
      - CHANGELOG.md
      - docs
      - {src: "{{ dir .ArtifactPath }}/THIRD-PARTY-NOTICES.txt", strip_parent: true}
  - <<: *archive
    id: static
    ids: [static]
    name_template: "{{ .ProjectName }}_{{ .Version }}_{{ .Os }}_{{ .Arch }}_static"
checksum:
  name_template: checksums.txt
changelog:
  disable: true
# The project has no public home, so nothing is uploaded.
release:
  disable: true
