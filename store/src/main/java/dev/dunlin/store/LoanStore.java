package dev.dunlin.store;

import dev.dunlin.api.Loan;
import java.util.List;

/** The loans that are not settled yet, within the transaction of a {@link Store}. */
public final class LoanStore {
    /**
     * @param guestJob at the lender; 0 at home
     * @param endedAtMillis 0 while the loan is open
     */
    public record Row(Loan loan, long guestJob, Loan.Tally tally, long endedAtMillis) {
        public Row with(Loan.Tally total) {
            return new Row(loan, guestJob, total, endedAtMillis);
        }

        public Row endedAt(long millis) {
            return new Row(loan, guestJob, tally, millis);
        }
    }

    private final Store store;
    private final Sql sql;

    LoanStore(Store store, Sql sql) {
        this.store = store;
        this.sql = sql;
    }

    public void save(Row row) {
        store.write(
                "INSERT INTO loans (id, packed) VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET packed = excluded.packed",
                row.loan().id(),
                Packing.pack(row));
    }

    public void remove(Loan loan) {
        store.write("DELETE FROM loans WHERE id = ?", loan.id());
    }

    public List<Row> all() {
        return sql.list("SELECT packed FROM loans ORDER BY id", row -> Packing.unpack(row.getBytes(1), Row.class));
    }
}
