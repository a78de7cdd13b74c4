"""The words of Chinese text, by jieba."""

import re
from functools import cache
from importlib.resources import files
from types import ModuleType

from cohits.errors import CohitsError
from cohits.ingest.han import HAN, has_rare, with_rare_joined

_RUNS = re.compile(f"[{HAN}]{{1,2000}}")
_FUNCTION_WORDS = frozenset(
    """
    的 地 得 之 了 着 著 过 吗 呢 吧 啊 呀 啦 嘛 么 们 等 所 者 个 些 一
    我 你 您 他 她 它 其 此 这 那 哪 谁 何 啥 怎 某 各 每 该 另 几
    是 有 在 为 以 于 从 自 由 向 往 对 把 被 给 让 使 跟 同 比 据 因 至 到
    和 与 及 或 而 但 却 且 并 则 若 如 虽 即 既
    不 没 未 无 也 都 又 再 还 就 才 只 仅 很 太 更 最 已 曾 仍 亦 将 会 能 可 要 应 称 说
    我们 你们 他们 她们 它们 咱们 自己 大家 其他 其它 其中 有些 一些 一个 一种 一样 任何 所有 每个 各种
    这个 这些 这样 这种 这里 这么 这是 那个 那些 那样 那种 那里 那么 如此
    为何 如何 何以 何时 何处 缘何 为什么 什么 怎么 怎样 怎么样 怎么办 哪些 哪个 哪里 哪儿 多少 多久 是否 能否 可否
    因为 所以 因此 因而 由于 为了 但是 可是 不过 然而 虽然 尽管 如果 假如 即使 无论 不论 不管 只要 只有 除了 除非
    而且 并且 以及 或者 还是 不仅 不但 而是 于是 然后 此外 另外 否则 甚至 以便 从而
    对于 关于 至于 根据 按照 随着 之前 之后 之间 之中 以来 以后 以前 的话 等等
    不是 就是 也是 只是 没有 还有 不会 不能 不要 可以 可能 能够 应该 应当 必须 将会 或将
    已经 曾经 正在 仍然 依然 一直 非常 十分 究竟 到底 也许 或许 其实 表示
    """.split()  # noqa: SIM905
)


def words(text: str) -> list[str]:
    """Return each word, the shorter words within it, and its characters, simplified and without function words.

    The characters link what jieba cuts in different ways, such as new names, and a name with its abbreviation.
    """
    terms: list[str] = []
    for run in _RUNS.findall(simplified(text)):
        whole = ["" if word in _FUNCTION_WORDS else word for word in _jieba().cut(run)]
        terms += "".join(whole)
        terms += [word for word in _jieba().cut_for_search(run) if len(word) > 1]
        if has_rare(run):
            terms += [word for word in with_rare_joined(whole) if len(word) > 1 and has_rare(word)]
    return [word for word in terms if word not in _FUNCTION_WORDS]


def pieces(text: str) -> set[str]:
    """Return those of the text's `words` that occur only within longer ones."""
    runs = _RUNS.findall(simplified(text))
    within = {word for run in runs for word in _jieba().cut_for_search(run)}
    return within.difference(*map(_jieba().cut, runs))


def is_function_word(word: str) -> bool:
    return simplified(word) in _FUNCTION_WORDS


def simplified(text: str) -> str:
    """Convert to simplified characters, the only ones in jieba's dictionary. Each character keeps its position."""
    return text.translate(_simplified_forms())


@cache
def _simplified_forms() -> dict[int, str]:
    lines = files("cohits.ingest").joinpath("simplified.txt").read_text(encoding="utf-8").splitlines()
    return {ord(pair[0]): pair[1] for line in lines if not line.startswith("#") for pair in line.split()}


@cache
def _jieba() -> ModuleType:
    try:
        import rjieba
    except ImportError as error:
        raise CohitsError(
            "Chinese text needs rjieba, which is missing or damaged: run pip install --force-reinstall rjieba"
        ) from error
    return rjieba
