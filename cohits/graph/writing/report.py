"""What a load added, changed and left out."""

from collections import Counter
from dataclasses import dataclass, field

from cohits.messages import Message, Option, Spelling, as_keyword


@dataclass
class IngestReport:
    """What a load added, changed and left out. Printing it gives a summary."""

    articles_added: int = 0
    articles_changed: int = 0
    articles_unchanged: int = 0
    articles_withdrawn: int = 0
    brought_back: list[str] = field(default_factory=list)  # withdrawn articles that are live again
    edits_misdated: int = 0  # rows whose edit time lay in the future
    readers_added: int = 0
    readers_deleted: int = 0  # forgotten, according to a backup
    views_added: int = 0
    views_known: int = 0  # already in the store
    urls_matched: int = 0  # views that named a URL and found their article
    urls_missed: Counter[str] = field(default_factory=Counter)  # URL -> views
    uncatalogued: list[str] = field(default_factory=list)  # new ids in the views that no article has
    left_out: Counter[str] = field(default_factory=Counter)  # cause -> rows
    notes: list[str] = field(default_factory=list)
    warnings: list[Message] = field(default_factory=list)  # notes that name an option
    dry_run: bool = False  # then the store was not consulted, and everything counts as added

    def add(self, other: "IngestReport") -> None:
        """Add the counts and notes of another part of the same load."""
        for name, value in vars(other).items():
            if isinstance(value, Counter):
                getattr(self, name).update(value)
            elif name != "dry_run":
                setattr(self, name, getattr(self, name) + value)

    def __str__(self) -> str:
        return self.spelled(as_keyword)

    def spelled(self, spelling: Spelling) -> str:
        """Return the report as text, with its options as an interface writes them."""
        lines = [*self.notes, *(warning.spelled(spelling) for warning in self.warnings)]
        if self.dry_run:
            lines.append(
                f"Would load {self.articles_added:,} articles and {self.views_added:,} views, known ones included"
            )
        else:
            lines += [
                f"Articles: {self.articles_added:,} added, {self.articles_changed:,} changed, "
                f"{self.articles_withdrawn:,} withdrawn, {self.articles_unchanged:,} unchanged",
                f"Views: {self.views_added:,} added, {self.views_known:,} already known; "
                f"{self.readers_added:,} new readers",
            ]
        if self.brought_back:
            examples = ", ".join(article_id[:60] for article_id in self.brought_back[:10])
            lines.append(f"Published again after a withdrawal: {len(self.brought_back):,}, such as {examples}")
        if self.readers_deleted:
            verb = "Would delete" if self.dry_run else "Deleted"
            lines.append(f"{verb} {self.readers_deleted:,} readers whom the backup has as forgotten")
        if self.edits_misdated:
            lines.append(
                f"Edited in the future, and so dated by their arrival: {self.edits_misdated:,} rows. "
                f"Is their time zone right? {spelling(Option('timezone'))} sets it."
            )
        if self.urls_missed and not self.urls_matched:
            lines.append("No URL matched an article. Such URLs are recommended only while the store has no articles.")
        if urls := self.urls_matched + self.urls_missed.total():
            lines.append(f"URLs: {self.urls_matched / urls:.1%} of {urls:,} views matched an article")
            lines += [f"  no article for {url} ({views:,})" for url, views in self.urls_missed.most_common(5)]
        if self.uncatalogued:
            examples = ", ".join(article_id[:60] for article_id in self.uncatalogued[:3])
            lines.append(
                f"Viewed, but not among the articles so far: {len(self.uncatalogued):,} ids, such as {examples}"
            )
        causes = ", ".join(f"{rows:,} {cause}" for cause, rows in self.left_out.most_common() if rows)
        return "\n".join([*lines, f"Left out: {causes or 'nothing'}"])
