package dev.dunlin.store;

import dev.dunlin.api.JobQuery;
import java.util.ArrayList;
import java.util.List;

/** Searches the table of jobs. */
final class JobTable {
    private JobTable() {}

    static List<JobRow> search(Sql sql, JobQuery query, long before, long offset, long limit, long now) {
        StringBuilder text = new StringBuilder(Store.JOB_COLUMNS + " WHERE id < ?");
        List<Object> values = new ArrayList<>(List.of(before));
        if (query.user() != null) {
            text.append(" AND owner = ?");
            values.add(query.user());
        }
        if (query.name() != null) {
            text.append(" AND LOWER(name) LIKE LOWER(?) ESCAPE '!'");
            values.add("%" + query.name().replaceAll("[!%_]", "!$0") + "%");
        }
        if (!query.states().isEmpty()) {
            List<String> outcomes = query.states().stream()
                    .filter(state -> state.ended())
                    .map(Enum::name)
                    .toList();
            text.append(
                    outcomes.isEmpty()
                            ? " AND finished_at IS NULL"
                            : " AND (finished_at IS NULL OR outcome IN (" + Sql.placeholders(outcomes.size()) + "))");
            values.addAll(outcomes);
        }
        String direction = query.descending() ? " DESC" : "";
        text.append(" ORDER BY ")
                .append(
                        switch (query.sort()) {
                            case ID -> "";
                            case NAME -> "LOWER(name)" + direction + ", ";
                            case USER -> "owner" + direction + ", ";
                            case PRIORITY -> "priority" + direction + ", ";
                            case DURATION -> {
                                values.add(now);
                                yield "COALESCE(finished_at, ?) - submitted_at" + direction + ", ";
                            }
                        })
                .append("id" + direction + " LIMIT ? OFFSET ?");
        values.addAll(List.of(limit, offset));
        return sql.list(text.toString(), Store::jobRow, values.toArray());
    }
}
