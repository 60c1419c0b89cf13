"""The controls that overrule how a file is read."""

from playwright.sync_api import expect

ROWS = [f"{k},{'xy'[k % 2]},{a},{b},{w + k / 100}" for k in range(20) for a, b, w in (("Łódź", "b", 1), ("c", "b", -9))]


def test_encoding_weights_and_direction_can_be_chosen_on_adding(app):
    content = "\n".join(["graph,class,source,target,weight", *ROWS, "0,x,c,d,heavy"]).encode("cp1250")
    app.open("datasets")
    app.page.get_by_role("button", name="Add your own").click()
    app.page.locator("input[type=file]").set_input_files({"name": "a.csv", "mimeType": "", "buffer": content})
    expect(app.page.get_by_text("19 graphs with 57 nodes and 38 edges")).to_be_visible()
    app.select("Edges to keep", "From a weight")
    app.page.get_by_role("spinbutton", name="At least").fill("5")
    app.page.keyboard.press("Enter")
    expect(app.page.get_by_text("57 nodes and 19 edges")).to_be_visible()
    app.page.get_by_text("Keep direction", exact=True).click()
    expect(app.page.get_by_text("Edges keep their direction")).to_be_visible()

    app.page.get_by_role("button", name="Reading options").click()
    app.select("Text encoding", "UTF-8")
    expect(app.page.get_by_text("Line 2 is not utf-8 text")).to_be_visible()
    app.select("Text encoding", "Central European")
    app.page.get_by_text("Ignore edge weights").click()
    expect(app.page.get_by_text("20 graphs with 61 nodes and 41 edges")).to_be_visible()
    expect(app.page.get_by_text("not UTF-8")).to_have_count(0)


def test_shared_node_names_are_offered_as_labels_but_shared_numbers_are_not(app):
    def upload(a, b, c):
        rows = [f"{k},{'xy'[k % 2]},{start},{b},{k + 2}" for k in range(20) for start in (a, c)]
        content = "\n".join(["graph,class,source,target,weight", *rows]).encode()
        app.open("datasets", add="true")
        app.page.locator("input[type=file]").set_input_files({"name": "a.csv", "mimeType": "", "buffer": content})

    upload("Amygdala", "Insula", "Thalamus")
    expect(app.page.get_by_text("Each node's name is its label")).to_be_visible()
    app.select("Node label", "none")
    expect(app.page.get_by_text("The nodes have no labels")).to_be_visible()
    upload(1, 2, 3)
    expect(app.page.get_by_text("The nodes have no labels")).to_be_visible()
