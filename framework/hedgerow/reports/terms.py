"""The report's terms, explained for a reader who has not seen the manual."""

import inspect
import re

from hedgerow.experiment.study import Study

_TERMS = {
    "baseline": "The model that the others' differences are taken from: the first plain SVM, unless"
    " the config names another.",
    "collapsed": "The model gave every example the same answer.",
    "constant": "A model that ignores the features. One that does not beat it has learned nothing"
    " of use.",
    "held-out": "Of examples that the model was not trained on.",
    "limit": "A value that is only known to be below or above a number, such as a non-detect.",
    "measurably": "By more than chance would explain: the 95% interval of the difference leaves out"
    " 0. Among many models, some differences pass this test by chance.",
    "naive": "What a fit gives that takes the measured values for exact.",
    "n/a": "The model or the data lacks what this measure needs.",
    "intrinsic scatter": "The standard deviation of the true target about the line, which neither"
    " the features nor any error of measurement explain.",
    "reach": "A row's distance from the training rows. It is above 1 for a tenth of like rows.",
    "reliability": "Of a feature, the share of its measured variance that is not noise. The lower"
    " it is, the more the naive effect is flattened. Of probabilities, whether they come true.",
    "split": "One division of the examples into those to train on and those to test on.",
    "standard error": "How much a figure would vary with other examples. It allows for the overlap"
    " of the splits' training sets, as Nadeau and Bengio do. With up to three splits, it also"
    " draws on how the test examples vary.",
    "twin": "The same model, with the same tuning and splits, that sees the values without their"
    " error bars. The gap between the two is what the error bars were worth.",
    "unconverged": "The solver stopped before it reached the optimum.",
}


def terms_in(text: str, study: Study) -> dict[str, str]:
    """The study's measures, and then the terms that the text uses, each with its meaning."""
    docs = {label: inspect.getdoc(measure) or "" for label, measure in study.measures.items()}
    measures = {label: " ".join(doc.split("\n\n")[0].split()) for label, doc in docs.items()}
    return measures | {t: said for t, said in _TERMS.items() if re.search(rf"\b{t}", text, re.I)}
