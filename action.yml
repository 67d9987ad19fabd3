name: Heeler check
description: Fails on drift, switched-off protection, or a change that loosens the policy for AI coding agents.
branding:
  icon: shield
  color: blue

inputs:
  directory:
    description: The folder that holds .heeler.
    default: .
  strict:
    description: Set to true to require sign-offs, a security contact and code owners.
    default: "false"
  against:
    description: A commit to compare the policy with, such as a pull request's base.
    default: ""
  sarif-file:
    description: Where to write the findings as SARIF too.
    default: ""

runs:
  using: composite
  steps:
    # Inputs arrive as variables, so that none is ever read as shell.
    - shell: bash
      env:
        DIRECTORY: ${{ inputs.directory }}
        STRICT: ${{ inputs.strict }}
        AGAINST: ${{ inputs.against }}
        SARIF_FILE: ${{ inputs.sarif-file }}
        # Any Go from 1.21 fetches the one that go.mod names, for this step alone.
        GOTOOLCHAIN: auto
        GOMODCACHE: ${{ runner.temp }}/heeler-modules
        GOFLAGS: -modcacherw
      run: |
        go=go
        for found in "$(command -v go)" "${RUNNER_TOOL_CACHE:-}"/go/*/*/bin/go; do
          if [[ -x $found && $(GOTOOLCHAIN=local "$found" env GOTOOLCHAIN) ]]; then go=$found; break; fi
        done
        if ! command -v "$go" >/dev/null; then
          echo "::error::Building Heeler needs Go 1.21 or later. Run actions/setup-go before this action."
          exit 2
        fi
        GOOS='' GOARCH='' GOWORK=off GOBIN="$RUNNER_TEMP/heeler" CGO_ENABLED=0 "$go" -C "$GITHUB_ACTION_PATH" install ./cmd/heeler
        echo "$RUNNER_TEMP/heeler" >>"$GITHUB_PATH"
        check=("$RUNNER_TEMP/heeler/heeler" -C "$DIRECTORY" check "--strict=$STRICT")
        if [[ -n $AGAINST ]]; then
          git -C "$DIRECTORY" cat-file -e "$AGAINST^{commit}" 2>/dev/null || git -C "$DIRECTORY" fetch --depth 1 origin -- "$AGAINST"
          check+=("--against=$AGAINST")
        fi
        if [[ -n $SARIF_FILE ]]; then
          "${check[@]}" --format sarif >"$SARIF_FILE" || true
        fi
        "${check[@]}"
