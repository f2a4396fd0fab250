"""The data sets of the accuracy benchmark: what each one changes in the recommended config."""

PAIRS = ["AF", "AS", "AT", "FS", "FT", "ST"]


def data_sets(folder):
    """Each data set's `data`, and its `split` where its size demands another."""

    def table(file, **options):
        return {"name": "table", "path": str(folder / file), **options}

    synthetic = {"name": "synthetic", "noise": "heteroscedastic", "examples": 1000, "features": 20}
    quasars = table(
        "sdss_quasars.csv.gz",
        label="z",
        threshold=2.2,
        columns={"std": "sig_{}"},
        flags=[0],
        missing="drop",
    )
    parkinson = table(
        "parkinson_replicates.csv", label="Status", replicates="ID", exclude=["Recording"]
    )
    gse2187 = table("gse2187.csv.gz", label="label", replicates="treatment", group="compound")
    return {
        "synthetic": {"data": synthetic},
        # A tenth is 7,700 rows, about as many as an RBF SVM can be tuned on in the time.
        "quasars": {"data": quasars, "split": {"name": "holdout", "test_size": 0.9, "repeats": 3}},
        "wdbc": {"data": "wdbc"},
        "pima": {"data": table("pima.csv", label="diabetes", missing="keep")},
        "parkinson": {"data": parkinson},
        **{
            f"gse2187-{pair}": {"data": gse2187 | {"classes": list(pair)}, "split": {"repeats": 1}}
            for pair in PAIRS
        },
    }
