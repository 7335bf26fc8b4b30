"""Purchases become customers with no code, and their SQL can be edited."""

from playwright.sync_api import expect

from tests.browser.steps import pick, press

PURCHASES = b"customer_id,day,amount,channel\n" + b"".join(
    f"{row % 12:03},2025-03-{row % 28 + 1:02},{row}.5,{('web', 'shop')[row % 5 > 1]}\n".encode()
    for row in range(60)
)
DETAILS = b"Customer ID,region\n" + b"".join(f"{row:03},north\n".encode() for row in range(10))


def test_purchases_become_customers(page, user):
    purchases = user.upload(PURCHASES, "purchases.csv")
    user.upload(DETAILS, "details.csv")
    page.goto(f"/datasets/{purchases}")
    page.get_by_role("link", name="Prepare", exact=True).click()
    expect(page.get_by_role("heading", name="Prepare a dataset")).to_be_visible()
    preview = page.get_by_role("region", name="Preview")
    press(page, "Recency, frequency and spend")
    expect(preview).to_contain_text("12 rows, 4 columns")

    press(page, "Add columns")
    pick(page, "From the dataset", "details.csv")
    expect(preview).to_contain_text("2 of 12 rows found no match in 'details', such as '010'")
    press(page, "Compute")
    page.get_by_label("New column").fill("basket")
    step = page.get_by_role("region", name="3. Compute")
    step.get_by_role("combobox", name="Column", exact=True).click()
    page.get_by_role("option", name="spend").click()
    step.get_by_role("combobox", name="Operation").click()
    page.get_by_role("option", name="divided by").click()
    pick(page, "Second column", "frequency")
    press(page, "Filter rows")
    step = page.get_by_role("region", name="4. Filter rows")
    step.get_by_role("combobox", name="Column").click()
    page.get_by_role("option", name="basket").click()
    step.get_by_label("Value").fill("30")
    expect(preview).to_contain_text("6 rows, 6 columns")

    page.get_by_role("group", name="Measure 3").get_by_label("Name").fill("paid")
    expect(page.get_by_role("region", name="3. Compute")).to_contain_text("no column 'spend'")
    expect(page.get_by_role("button", name="Save")).to_be_disabled()
    page.get_by_role("group", name="Measure 3").get_by_label("Name").fill("spend")
    page.get_by_label("Name of the new dataset").fill("Customers")
    press(page, "Save")
    expect(page.get_by_role("heading", name="Customers")).to_be_visible()
    expect(page.get_by_text("6 rows · 6 columns")).to_be_visible()
    expect(page.get_by_text("2 of 12 rows found no match")).to_be_visible()

    page.get_by_role("link", name="Edit", exact=True).click()
    press(page, "Edit the SQL")
    sql = page.get_by_role("textbox", name="SQL")
    text = sql.input_value()
    sql.fill(text.replace('"basket" >= 30', "baskt > 0"))
    press(page, "Preview")
    expect(preview).to_contain_text('"baskt" not found')
    sql.fill(text.replace(">= 30", "> 0"))
    press(page, "Save")
    expect(page.get_by_text("12 rows · 6 columns")).to_be_visible()
    page.get_by_role("link", name="purchases.csv").click()
    expect(page.get_by_role("link", name="Customers")).to_be_visible()
