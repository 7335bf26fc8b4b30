"""The answer in a sentence or two: where the target stands out, if anywhere."""

from mixatlas._core.records import Record
from mixatlas._core.wording import count
from mixatlas.segments.explorer import Explorer


class TargetSummary(Record):
    found: bool
    """Whether any segment differs from the rest by more than chance."""
    top_segment: int | None
    """The segment with most of the class of interest, or the top mean, if clearly above others."""
    sentence: str
    basis: str
    """Which rows the figures about the target come from, and why."""


def target_summary(explorer: Explorer) -> TargetSummary | None:
    """Sum up the target across segments; None without a target."""
    outcomes = explorer.outcomes
    if not outcomes:
        return None
    name, n_rows = f"“{outcomes.target.name}”", int(outcomes.rows.sum())
    if not n_rows:
        basis = explorer.claims()[0].sentence
        return TargetSummary(found=False, top_segment=None, sentence=basis, basis=basis)
    basis = (
        f"Figures about {name} come from {count(n_rows, 'held-out row')} of "
        f"{explorer.analysis.n_rows:,}, whose {name} was hidden while the map was made."
    )
    if outcomes.target.weights is not None:
        basis += f" They are weighted by “{explorer.analysis.options.row_weights}”."

    claims = explorer.claims()
    clear = [
        (claim.headline, segment)
        for segment, claim in zip(explorer.segmentation.segments, claims, strict=True)
        if claim.headline and claim.headline.verdict != "unclear"
    ]
    any_differs = any(each.verdict != "unclear" for claim in claims for each in claim.classes)
    if not clear and any_differs and outcomes.target.kind == "class":
        sentence = (
            f"The segments differ in {name}, but none clearly in its share of "
            f"“{outcomes.target.positive}”."
        )
        return TargetSummary(found=True, top_segment=None, sentence=sentence, basis=basis)
    if not clear:
        sentence = f"No segment differs from the rest in {name} by more than chance could explain."
        if len(explorer.segmentation.segments) == 1:
            sentence = f"There is only one segment, so nothing to compare in {name}."
        return TargetSummary(found=False, top_segment=None, sentence=sentence, basis=basis)

    clear.sort(key=lambda pair: pair[0].value - pair[0].overall)
    (bottom, lowest), (top, highest) = clear[0], clear[-1]
    sentences = []
    for estimate, segment, verdict in ((top, highest, "higher"), (bottom, lowest, "lower")):
        if estimate.verdict == verdict:
            figure = "averages" if estimate.label is None else f"is “{estimate.label}” for"
            sentences.append(
                f"In segment {segment.id} ({segment.name}), {name} {figure} {estimate.text} "
                f"({estimate.interval_text}), clearly {verdict} than the "
                f"{outcomes.write(estimate.overall)} overall."
            )
    top_segment = highest.id if top.verdict == "higher" else None
    return TargetSummary(
        found=True, top_segment=top_segment, sentence=" ".join(sentences), basis=basis
    )
