"""Reads the environment variables by which a CI service or a host says what kind of build this is."""

import os

# On Netlify, many people set CI to an empty string, so the hosts' own variables count too.
_CI_VARIABLES = ("CI", "NETLIFY", "VERCEL", "CF_PAGES", "WORKERS_CI", "GITLAB_CI", "GITHUB_ACTIONS", "TF_BUILD")

_PREVIEW_VALUES = {
    "CONTEXT": ("deploy-preview", "branch-deploy"),  # Netlify
    "VERCEL_ENV": ("preview",),
    "GITHUB_EVENT_NAME": ("pull_request", "pull_request_target", "merge_group"),
    "CI_PIPELINE_SOURCE": ("merge_request_event", "external_pull_request_event"),  # GitLab
    "BUILD_REASON": ("PullRequest",),  # Azure Pipelines
}
# Cloudflare names the branch that it builds, but does not say which branch is the live one.
_BRANCH_VARIABLES = ("CF_PAGES_BRANCH", "WORKERS_CI_BRANCH")
_LIVE_BRANCHES = ("main", "master", "trunk", "production", "prod", "live", "release", "gh-pages")

_PREVIEW_URL_VARIABLES = ("DEPLOY_PRIME_URL", "DEPLOY_URL", "VERCEL_URL", "VERCEL_BRANCH_URL", "CF_PAGES_URL")


def is_in_ci() -> bool:
    return any(os.environ.get(name) for name in _CI_VARIABLES)


def sign_of_preview() -> str:
    """Return the variable that shows a preview deploy, as `NAME=value`. Return "" for any other build."""
    if not is_in_ci():
        return ""
    for name, values in _PREVIEW_VALUES.items():
        if os.environ.get(name) in values:
            return f"{name}={os.environ[name]}"
    for name in _BRANCH_VARIABLES:
        branch = os.environ.get(name)
        if branch and branch not in _LIVE_BRANCHES:
            return f"{name}={branch}"
    gitlab_environment = os.environ.get("CI_ENVIRONMENT_NAME", "")
    if gitlab_environment.startswith("review/"):
        return f"CI_ENVIRONMENT_NAME={gitlab_environment}"
    return ""


def preview_hosts() -> set[str]:
    """Return the host names at which this preview deploy is served."""
    if not sign_of_preview():
        return set()
    hosts = set()
    for name in _PREVIEW_URL_VARIABLES:
        url = os.environ.get(name)
        if url:
            without_scheme = url.rpartition("://")[2]  # Vercel gives no scheme.
            hosts.add(without_scheme.partition("/")[0].lower())
    return hosts
