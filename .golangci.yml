version: "2"

run:
  # Several checkouts may be linted at once.
  allow-parallel-runners: true

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - forcetypeassert
    - gocheckcompilerdirectives
    - makezero
    - misspell
    - nolintlint
    - reassign
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    # Each package lists the others that it may import. The contributing guide draws the same arrows.
    depguard:
      rules:
        leaves:
          files: ["**/internal/api/**", "**/internal/pytool/**", "!$test"]
          deny: &project
            - pkg: terraform-provider-letta/
              desc: this import goes against the arrows in the contributing guide
        rollout:
          files: ["**/internal/rollout/**"]
          list-mode: lax
          deny: *project
          allow:
            - terraform-provider-letta/internal/api
            - terraform-provider-letta/internal/rollout
        clients:
          files: ["**/internal/client/**", "**/internal/appserver/**", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - terraform-provider-letta/internal/api
            - terraform-provider-letta/internal/pytool
        kit:
          files: ["**/internal/provider/kit/**", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - terraform-provider-letta/internal/api
            - terraform-provider-letta/internal/provider/kit
            - terraform-provider-letta/internal/pytool
            - terraform-provider-letta/internal/rollout
        v1:
          files: ["**/internal/provider/v1/**", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - terraform-provider-letta/internal/api
            - terraform-provider-letta/internal/client
            - terraform-provider-letta/internal/provider/kit
            - terraform-provider-letta/internal/provider/v1/
            - terraform-provider-letta/internal/pytool
            - terraform-provider-letta/internal/rollout
        v1-subjects:
          files: ["**/internal/provider/v1/*/*.go"]
          list-mode: lax
          deny:
            - { pkg: terraform-provider-letta/internal/provider/v1/, desc: what two subjects need goes in v1/base }
          allow:
            - terraform-provider-letta/internal/provider/v1/base
        app:
          files: ["**/internal/provider/app/**", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - terraform-provider-letta/internal/api
            - terraform-provider-letta/internal/appserver
            - terraform-provider-letta/internal/provider/kit
            - terraform-provider-letta/internal/pytool
            - terraform-provider-letta/internal/rollout
        provider:
          files: ["**/internal/provider/*.go", "**/internal/export/**", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - terraform-provider-letta/internal/api
            - terraform-provider-letta/internal/appserver
            - terraform-provider-letta/internal/client
            - terraform-provider-letta/internal/provider
            - terraform-provider-letta/internal/pytool
        migrate:
          files: ["**/internal/migrate/**", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - terraform-provider-letta/internal/api
            - terraform-provider-letta/internal/appserver
            - terraform-provider-letta/internal/client
            - terraform-provider-letta/internal/export
            - terraform-provider-letta/internal/provider
            - terraform-provider-letta/internal/pytool
        devserver:
          files: ["**/internal/devserver/**", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - terraform-provider-letta/internal/devserver
        # These two hold for tests as well, so that either server's code can be deleted alone.
        not-v1:
          files: ["**/internal/appserver/**", "**/internal/provider/app/**"]
          deny:
            - { pkg: terraform-provider-letta/internal/client, desc: it is for the V1 server }
            - { pkg: terraform-provider-letta/internal/provider/v1, desc: it is for the V1 server }
        not-app:
          files: ["**/internal/client/**", "**/internal/provider/v1/**"]
          deny:
            - { pkg: terraform-provider-letta/internal/appserver, desc: it is for the App Server }
            - { pkg: terraform-provider-letta/internal/provider/app, desc: it is for the App Server }
        no-terraform:
          files: ["**/internal/api/**", "**/internal/appserver/**", "**/internal/client/**", "**/internal/pytool/**", "**/internal/rollout/**"]
          deny:
            - { pkg: github.com/hashicorp/terraform-plugin-framework, desc: only provider and export know Terraform }
            - { pkg: github.com/hashicorp/terraform-plugin-go, desc: only provider and export know Terraform }
    errcheck:
      # Nothing useful can be done when printing fails, or closing something that was only read.
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
        - (io.Closer).Close
        - (io.ReadCloser).Close
        - (net.Conn).Close
        - (*os.File).Close
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: blank-imports
        - name: context-as-argument
          arguments:
            - allowTypesBefore: "*testing.T,testing.TB,*testing.B"
        - name: context-keys-type
        - name: dot-imports
        - name: error-naming
        - name: error-return
        - name: errorf
        - name: file-length-limit
          arguments:
            - max: 400
        - name: increment-decrement
        - name: indent-error-flow
        - name: package-comments
        - name: range
        - name: receiver-naming
        - name: superfluous-else
        - name: time-naming
        - name: unreachable-code
        - name: use-any
        - name: var-declaration
        - name: var-naming
    staticcheck:
      # The default set, less ST1005: errors here are shown to users, as whole sentences.
      checks: [all, -ST1000, -ST1003, -ST1005, -ST1016, -ST1020, -ST1021, -ST1022]

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
