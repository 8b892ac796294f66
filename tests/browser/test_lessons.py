"""Lessons on a projector's 1280 by 720 screen."""

import pytest
from playwright.sync_api import expect

from core.lessons.registry import LESSONS
from tests.browser import driver

pytestmark = pytest.mark.browser


def test_each_question_is_on_the_first_screen_and_its_answer_comes_into_view(server, page):
    page.goto(f"{server.url}/learn")
    quiz = page.locator(".st-key-quiz")
    for lesson in LESSONS:
        asked = lesson().quiz()
        quiz.get_by_text(asked.question).wait_for()
        driver.settle(page)
        expect(quiz, lesson.title).to_be_in_viewport(ratio=0.99)
        quiz.get_by_text(asked.right, exact=True).click()
        expect(quiz.get_by_text("Right.").locator(".."), lesson.title).to_be_in_viewport(ratio=0.99, timeout=30_000)
        page.get_by_test_id("stMain").evaluate("main => main.scrollTo(0, 0)")
        page.get_by_role("button", name="Next").click()


def test_a_lesson_says_where_its_tab_is_on_the_compare_page(server, page):
    page.goto(server.url)
    page.get_by_role("button", name="Airline").first.click()
    driver.await_trace(page, "Forecast")
    driver.visit(page, "Learn")
    for _ in range(4):
        page.get_by_role("button", name="Next").click()
        driver.settle(page)
    page.get_by_role("button", name="Try it on my data").first.click()
    page.get_by_role("heading", name="Compare", level=1).wait_for()
    expect(page.get_by_text("Scroll down: the Errors in detail tab")).to_be_in_viewport(timeout=30_000)
