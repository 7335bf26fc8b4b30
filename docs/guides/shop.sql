-- A made-up shop for Postgres: 1,200 customers and half a year of their purchases.

CREATE TABLE customers (customer_id integer PRIMARY KEY, region text, age integer);
CREATE TABLE purchases (customer_id integer REFERENCES customers, day date, amount numeric(8, 2));

-- Adds a month, in which 200 customers join. There are four sorts, who buy often or seldom, for
-- much or little. One customer in thirty changes sort every three months.
CREATE PROCEDURE trade_for_a_month() LANGUAGE plpgsql AS $$
DECLARE
    month integer := (SELECT count(*) / 200 FROM customers);
BEGIN
    PERFORM setseed(month / 1000.0);
    INSERT INTO customers
    SELECT id, (ARRAY['North', 'South', 'West'])[1 + floor(random() * 3)], 20 + random() * 50
    FROM generate_series(200 * month + 1, 200 * month + 200) AS id;

    INSERT INTO purchases
    SELECT customer_id, date '2026-01-01' + 30 * month + day,
           (ARRAY[15, 90])[1 + sort / 2] * (0.6 + 0.8 * random())
    FROM (
        SELECT customer_id, day, random() AS luck,
               (customer_id + (customer_id % 30 = 0)::integer * (month / 3)) % 4 AS sort
        FROM customers, generate_series(0, 29) AS day
        ORDER BY customer_id, day
    ) AS chances
    WHERE luck < (ARRAY[0.02, 0.2])[1 + sort % 2];
END $$;

DO $$ BEGIN FOR month IN 1..6 LOOP CALL trade_for_a_month(); END LOOP; END $$;
