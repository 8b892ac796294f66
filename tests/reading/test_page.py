import json

from tests.support import open_page

from .files import lines

UNCLEAR = ("Date,Sales\n" + lines("{t:%d/%m/%Y},{v}", "2021-01-01", "MS", 12)).encode()
SHORT = ("Date,Sales,Rain\n" + lines("{t:%Y-%m-%d},{v},{i}.5", "2021-03-01", "D", 8)).encode()


def upload(app, content, name="mine.csv", place=0):
    return app.file_uploader[place].set_value((name, content, "text/csv")).run()


def data_of(app):
    assert not app.exception
    return app.session_state["workspace"].data


def open_tab(app, name):
    app.session_state["data_tabs"] = name
    return app.run()


def test_an_upload_gets_a_forecast_with_no_click():
    app = upload(open_page("data"), SHORT)
    traces = json.loads(app.get("plotly_chart")[0].proto.spec)["data"]
    assert {"Actual", "Forecast", "80% band", "95% band"} <= {trace["name"] for trace in traces}
    raw, as_read = (table.value for table in app.dataframe)
    assert list(raw.loc[1]) == list(as_read.columns) == ["Date", "Sales", "Rain"]


def test_a_sample_shows_its_credit():
    app = open_page("data").button(key="sample:airline").click().run()
    assert any("Box and Jenkins" in caption.value for caption in app.caption)


def test_pasted_cells_are_read():
    app = open_page("data")
    app.text_area(key="pasted").set_value("Year\tVisits\n2020\t1,200\n2021\t1,350.5\n2022\t1,500")
    assert list(data_of(app.button(key="read_pasted").click().run()).series()) == [1_200, 1_350.5, 1_500]


def test_a_refused_file_leaves_the_data_and_the_uploader():
    app = upload(open_page("data", content=SHORT), b"\x89PNG\r\n")
    assert "a picture" in app.error[0].value
    assert (data_of(app).summary()["count"], len(app.file_uploader)) == (8, 1)
    assert not app.button(key="dismiss").click().run().error


def test_answering_a_question_opens_that_same_file():
    app = upload(open_page("data", content=SHORT), UNCLEAR)
    assert data_of(app).timeline.name == "day"
    assert app.button(key="answer:0").label.endswith("1 February 2021")
    app.button(key="answer:0").click().run()
    assert (data_of(app).timeline.name, len(app.warning)) == ("month", 0)


def test_a_file_with_no_time_is_dated_in_place():
    app = upload(open_page("data"), b"Sales\n4\n5\n7\n")
    app.text_input(key="ask.start").set_value("2020-01")
    app.selectbox(key="ask.step").set_value("month")
    assert data_of(app.button(key="date_rows").click().run()).summary()["last"] == "2020-03-01T00:00:00"


def test_target_step_and_roles_can_be_changed_and_reset():
    app = open_page("data", content=SHORT)
    assert data_of(app.selectbox(key="target").set_value("Rain").run()).target == "Rain"
    assert data_of(app.selectbox(key="step").set_value("week").run()).timeline.name == "week"
    open_tab(app, "Column roles").multiselect(key="role:known").set_value(["Sales"])
    assert data_of(open_tab(app, "Column roles")).about.roles == {"Sales": "known"}
    open_tab(app, "Reading options").button(key="reset_reading").click()
    data = data_of(app.run())
    assert (data.target, data.timeline.name, data.about.roles) == ("Sales", "day", {"Rain": "past"})


def test_a_choice_that_cannot_be_read_changes_nothing():
    app = open_tab(open_page("data", content=SHORT), "Reading options")
    app.selectbox(key="reading.separator").set_value("tab").run()
    assert "Nothing has changed" in app.error[0].value
    assert data_of(app).summary()["count"] == 8


def test_a_second_file_is_added_and_removed():
    app = open_tab(open_page("data", content=SHORT), "Add a file")
    assert data_of(upload(app, b"Date,Sales\n2021-03-09,5\n", "new.csv", 1)).summary()["count"] == 9
    assert data_of(open_tab(app, "Add a file").button(key="remove:0").click().run()).summary()["count"] == 8
