"""Pings: a GET that names the sitemap, for the engines that still take one."""

from urllib.parse import quote

from fsmap.announce.calls import NotDeliveredError, call, usual_fix
from fsmap.progress import Say
from fsmap.urls import host_of, resolve


def ping(template: str, sitemap_url: str, say: Say) -> None:
    url = template.replace("{sitemap}", quote(sitemap_url, safe=""))
    answer = call(resolve(url) or url, say)
    if not answer.is_success:
        fix = usual_fix(answer) or "Check the --ping URL. Google and Bing no longer take pings."
        raise NotDeliveredError(f"The ping failed: {host_of(url)} {answer}. {fix}")
