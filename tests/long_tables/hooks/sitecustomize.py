from tests.long_tables import shrink_batches

shrink_batches()
