package dev.dunlin.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dunlin.api.ResultRow;
import dev.dunlin.api.TaskState;
import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ResultsCsvTest {
    @Test
    void formulasBecomeTextAndNumbersStayNumbers() {
        for (String number : List.of("-1", "-0.5", "-.5", "+3", "-1.5e-7", "2-1", "plain")) {
            assertThat(ResultsCsv.cell(number)).isEqualTo(number);
        }
        for (String formula : List.of("=1+1", "+A1", "-1+A1", "-2-3", "@SUM(A1)", " =1", "\uFF1D1", "\u200B=1")) {
            assertThat(ResultsCsv.cell(formula)).isEqualTo("'" + formula);
        }
        assertThat(ResultsCsv.cell("\t=1")).isEqualTo("\"'\t=1\"");
        assertThat(ResultsCsv.cell("a\",=1")).isEqualTo("\"a\"\",=1\"");
    }

    @Test
    void columnsAreThoseOfAllRowsAndNeverShareAName() {
        List<ResultRow> rows = List.of(
                new ResultRow(1, null, TaskState.FAILED, Map.of("state", "Ohio"), Map.of(), null),
                new ResultRow(2, null, TaskState.SUCCEEDED, Map.of("=x", "1"), Map.of("task", "-4"), "a, b"));
        ByteArrayOutputStream table = new ByteArrayOutputStream();
        ResultsCsv.write(rows::stream, table);
        assertThat(table.toString(UTF_8)).isEqualTo("""
                task,state,param.state,'=x,result.task,stdout
                1,failed,Ohio,,,
                2,succeeded,,1,-4,"a, b"
                """);
    }
}
