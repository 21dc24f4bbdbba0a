"""One page in several made-up themes, each of which puts other words of its own into the content."""

THEMES = (
    '<main class="plain"><h1>{name}</h1><div class="text">{writing}</div><span>{price}</span></main>',
    '<main class="card"><b>Featured</b><h1>{name}</h1><article>{writing}</article><span>{price}</span></main>',
    '<main class="wide"><h1>{name}</h1><i>Share</i><div class="entry">{writing}</div><span>{price}</span></main>',
)


def themed(theme, name, words="thinly", price="2.00"):
    writing = f"<p>Sow the {name} {words} in drills, and keep the ground moist until it comes up.</p>"
    return f"<!doctype html><title>{name} | Seeds</title>" + THEMES[theme].format(
        name=name, writing=writing, price=price
    )
