"""Fit the weights of `confidence`, and show how it holds on publishers left out of training.

    python -m training.train_confidence SHARED [FOLDER...] --unseen FOLDER... [--save]

Each FOLDER has labelled figures, as benchmarks/whole_figures.py reads them. The reader does better
on files whose faults were mended, so those get an intercept of their own, which is then dropped.
The calibration is shown on the unseen folders alone.
"""

import argparse
import json
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.feature_extraction import DictVectorizer
from sklearn.metrics import brier_score_loss, roc_auc_score

from benchmarks.whole_figures import judged, rules_in
from warehouse_crawler.tables.checks import confidence

INTERCEPTS = ("bias", "mended")
PULL = 4.0  # the figures of one file stand or fall together, so each is worth less than it seems
BANDS = (0, 0.5, 0.7, 0.8, 0.9, 1.0001)


def examples(rules, folders, unseen):
    """Return each labelled figure's signs, whether it is wholly right, and its publisher."""
    seen = []

    def numbered(figures, faults):
        """Stand in for the model: a figure's "confidence" is the index of its signs in *seen*."""
        signs = confidence.signs(figures, faults)
        matrix = np.stack([np.broadcast_to(each, figures.shape).ravel() for each in signs.values()])
        distinct, at = np.unique(matrix, axis=1, return_inverse=True)
        seen.extend(dict(zip(signs, each, strict=True)) for each in distinct.T.tolist())
        return (at + len(seen) - distinct.shape[1]).reshape(figures.shape).astype(float)

    confidence.chances = numbered
    for folder in (*folders, *unseen):
        for fact, figure in judged(rules, folder):
            if figure and figure["value"] is not None:
                right = not fact.get("not_a_figure") and not rules.faults(figure, fact)
                signs = seen[int(figure["confidence"])] | {"mended": float(folder not in unseen)}
                yield signs, right, fact["publisher"]


def fit(x, y, names):
    """Fit a logistic regression in which every sign is a warning, and can only lower the odds.

    Few labelled figures fail each check, so its weight is drawn towards that of an unseen check.
    """
    free = np.isin(names, INTERCEPTS)
    prior = np.where(np.isin(names, (*INTERCEPTS, *confidence.TRAITS)), 0.0, confidence.UNSEEN)

    def loss(weights):
        odds, away = x @ weights, (weights - prior) * ~free
        error = np.logaddexp(0, odds).sum() - odds @ y
        return error + PULL * away @ away / 2, x.T @ (expit(odds) - y) + PULL * away

    bounds = [
        (None, None if each else min(0, at / 4)) for each, at in zip(free, prior, strict=True)
    ]
    return minimize(loss, prior, jac=True, bounds=bounds).x


def plot(bands, path):
    from matplotlib.figure import Figure

    axes = Figure(figsize=(4.5, 4.5), layout="constrained").subplots()
    axes.plot([0, 1], [0, 1], color="grey", linestyle=":")
    said, right, counts = zip(*bands, strict=True)
    axes.plot(said, right, marker="o")
    for x, y, count in zip(said, right, counts, strict=True):
        axes.annotate(
            f"{count} figures", (x, y), xytext=(-6, 6), textcoords="offset points", ha="right"
        )
    axes.set(xlabel="Confidence", ylabel="Share wholly right", xlim=(0, 1), ylim=(0, 1.02))
    axes.figure.savefig(path, dpi=110)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("folders", type=Path, nargs="*")
    parser.add_argument("--unseen", type=Path, nargs="+", required=True)
    parser.add_argument("--plot", type=Path)
    parser.add_argument("--save", action="store_true")
    args = parser.parse_args()
    found = examples(rules_in(args.shared), [args.shared / "data", *args.folders], args.unseen)
    signs, right, publishers = zip(*found, strict=True)
    names = DictVectorizer(sparse=False)
    x, y = names.fit_transform(signs), np.array(right, float)
    held_out, publishers = np.zeros(len(y)), np.array(publishers)
    for publisher in set(publishers):
        own = publishers == publisher
        held_out[own] = expit(x[own] @ fit(x[~own], y[~own], names.feature_names_))
    fitted = fit(x, y, names.feature_names_)
    print(f"fitted on {len(y)} figures of {len(set(publishers))} publishers")
    shown = np.array([not each["mended"] for each in signs])
    # Leaving out a bad publisher raises the intercept, which blurs a ranking across publishers.
    ranks = x[shown] @ fit(x[~shown], y[~shown], names.feature_names_)
    y, held_out = y[shown], held_out[shown]
    print(f"AUC {roc_auc_score(y, ranks):.2f} with all the unseen figures left out at once")
    print(f"{len(y)} unseen figures, {y.mean():.0%} right")
    print(f"AUC {roc_auc_score(y, held_out):.2f}, Brier score {brier_score_loss(y, held_out):.3f}")
    band = np.digitize(held_out, BANDS)
    bands = [
        (held_out[band == n].mean(), y[band == n].mean(), (band == n).sum())
        for n in np.unique(band)
    ]
    for said, share, count in bands:
        print(f"confidence {said:.2f}: {share:.2f} right, of {count}")
    weights = dict(zip(names.feature_names_, fitted.round(2).tolist(), strict=True))
    del weights["mended"]
    print(weights)
    if args.plot:
        plot(bands, args.plot)
    if args.save:
        path = Path(confidence.__file__).with_name("confidence.json")
        path.write_text(json.dumps({"weights": weights}, indent=1) + "\n")


if __name__ == "__main__":
    main()
