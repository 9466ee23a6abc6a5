# The layout that the Terraform Registry expects. `make dist` and `make release` run it.
version: 2
project_name: terraform-provider-letta

builds:
  - binary: "{{ .ProjectName }}_v{{ .Version }}"
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [zip]
    name_template: "{{ .ProjectName }}_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    files: [LICENSE]

checksum:
  name_template: "{{ .ProjectName }}_{{ .Version }}_SHA256SUMS"
  extra_files: &manifest
    - glob: terraform-registry-manifest.json
      name_template: "{{ .ProjectName }}_{{ .Version }}_manifest.json"

signs:
  - artifacts: checksum
    args: [--batch, --local-user, "{{ .Env.GPG_FINGERPRINT }}", --output, "${signature}", --detach-sign, "${artifact}"]

snapshot:
  # Terraform would pass over a version with a pre-release suffix.
  version_template: '{{ envOrDefault "VERSION" "0.0.0" }}'

release:
  extra_files: *manifest
  # Naming the repository lets a checkout with no remote build too.
  github:
    owner: '{{ envOrDefault "GITHUB_REPOSITORY_OWNER" "local" }}'
    name: terraform-provider-letta
