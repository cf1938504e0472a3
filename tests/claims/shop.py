"""A small code base for documents to cite, and short ways to ask `check` about it."""

CART = """\
import math

TAX_RATE = 0.2


def subtotal(items):
    prices = [item.price * item.count for item in items]
    return math.fsum(prices)


def total(items, coupon):
    amount = subtotal(items)
    amount -= coupon.discount_for(amount)
    rounded = round_to_cents(amount * (1 + TAX_RATE))
    return rounded


def round_to_cents(amount):
    return math.floor(amount * 100 + 0.5) / 100
"""

SHIPPING = """\
def shipping_cost(parcel, zone):
    weight = max(parcel.weight, parcel.volume / 5000)
    return zone.base_fee + weight * zone.fee_per_kilo
"""

FILES = {"app/cart.py": CART, "app/shipping.py": SHIPPING}


def push_down(repo, by=3, path="app/cart.py"):
    repo.write({path: "".join(f"import module_{n}\n" for n in range(by)) + repo.text(path)})


def statuses(repo, *arguments, **options):
    return [it["status"] for it in repo.json("check", *arguments, **options)["findings"]]


def actions(report):
    return [it["action"] for it in report["corrections"]]


def repaired(repo, *arguments, document="doc.md"):
    """The document after `--correct`, which must then be settled, committed or not."""
    repo.cli("check", "--correct", *arguments)
    content = (repo.path / document).read_bytes()
    for _ in range(2):
        assert set(actions(repo.json("check", "--correct", *arguments))) <= {"no_change"}
        assert (repo.path / document).read_bytes() == content
        repo.commit()
    return content.decode(errors="surrogateescape")
