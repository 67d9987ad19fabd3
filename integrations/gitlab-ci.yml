# A GitLab job that fails on drift, and on a merge request that loosens the policy.
# Set HEELER_RELEASES to where you keep Heeler's release archives, and copy install-locked.sh to ci/.
heeler:
  stage: test
  image: buildpack-deps:stable-scm
  # Only a merge request's own pipeline knows the base to compare with.
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH || $CI_COMMIT_TAG
  script:
    - sh ci/install-locked.sh "$HOME/.local/bin"
    - export PATH="$HOME/.local/bin:$PATH"
    - if [ -n "$CI_MERGE_REQUEST_DIFF_BASE_SHA" ]; then git cat-file -e "$CI_MERGE_REQUEST_DIFF_BASE_SHA" 2>/dev/null || git fetch --depth 1 origin "$CI_MERGE_REQUEST_DIFF_BASE_SHA"; fi
    - heeler check ${CI_MERGE_REQUEST_DIFF_BASE_SHA:+"--against=$CI_MERGE_REQUEST_DIFF_BASE_SHA"}
