import io

import numpy as np
import pytest
from matplotlib.image import imread

from hedgerow.reports.page import report_files

CONFIG = """
data: {name: synthetic, examples: 60, features: 2, shift: 1.5}
split: {folds: 2}
models:
  odds: {learner: errors_in_variables}
  "<b>a model with a name that is a good deal wider than the screen of a phone</b>":
    {uncertainty: gaussian, calibrate: true}
measures: [nominal_error, balanced_error, auc, robust_error]
"""


def brightness(element):
    return np.median(imread(io.BytesIO(element.screenshot()))[..., :3])


@pytest.mark.xdist_group("logged")
def test_the_report_opens_on_the_answers_fits_a_phone_and_follows_dark_mode(compare, browser):
    page = browser.new_page(viewport={"width": 375, "height": 667})
    page.set_content(report_files(compare(CONFIG))["report.html"])
    answers, figures = page.locator(".verdict").first, page.locator("img").all()

    assert answers.bounding_box()["y"] < 200
    assert "Use " in answers.inner_text()
    assert "Using the uncertainty" in answers.inner_text()
    assert "<b>a model" in page.inner_text("body")
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    cells = [cell.bounding_box() for cell in page.locator("td:visible").all()]
    assert all(0 <= cell["x"] <= 375 - cell["width"] for cell in cells)
    assert all(page.locator(link.get_attribute("href")).count() for link in page.locator("a").all())
    assert "The same model" in page.locator("dt:text-is('twin') + dd").inner_text()
    assert "odds ratio" in page.locator("#effects ~ .listing").first.text_content()
    assert len(figures) >= 5
    assert all(figure.evaluate("image => image.naturalWidth") for figure in figures)

    assert min(brightness(page), brightness(figures[0])) > 0.8
    page.emulate_media(color_scheme="dark")
    assert max(brightness(page), brightness(figures[0])) < 0.25
