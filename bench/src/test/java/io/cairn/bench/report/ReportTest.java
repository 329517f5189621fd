package io.cairn.bench.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.cli.bench.Result;
import io.cairn.cli.bench.Trial;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ReportTest {
    private final Report report = new Report(List.of("cairn", "hdfs", "hdfs-ha"));

    @Test
    void printsMediansWithTheirSpreadAndTheLimits() {
        Report small = new Report(List.of("cairn", "hdfs"));
        for (double figure : new double[] {33_000, 27_000, 30_000}) {
            small.add(row("stat:1"), "cairn", figure);
        }
        small.add(row("stat:1"), "hdfs", 12_000);
        small.add(Limit.LOOPBACK, 5751);

        assertThat(small.markdown()).isEqualTo("""
                | Work           |       cairn |   hdfs | vs hdfs |      Target | Reached |
                |----------------|------------:|-------:|--------:|------------:|--------:|
                | Stat (files/s) | 30,000 ±10% | 12,000 |   2.50x | 2x the best |    125% |

                | The machine's limit  | Figure |
                |----------------------|-------:|
                | Loopback TCP (MiB/s) |  5,751 |
                """);
    }

    @Test
    void showsALossAgainstTheBestPeer() {
        add(row("read"), 100, 50, 200);

        assertThat(cells()).containsExactly("100", "50.0", "200", "2.00x", "0.50x", "2x the best", "25%");
    }

    @Test
    void aShorterTimeIsAnAdvantage() {
        add(row("append"), 0.2, 0.8, 0.4);

        assertThat(cells()).containsExactly("0.200", "0.800", "0.400", "4.00x", "2.00x", "2x the best", "100%");
    }

    @Test
    void anotherSettingOfCairnIsHeldAgainstItsOwnGoalAndTheTruePeers() {
        Report both = new Report(List.of("cairn", "cairn-other", "hdfs"));
        both.add(row("append"), "cairn", 0.1);
        both.add(row("append"), "cairn-other", 0.2);
        both.add(row("append"), "hdfs", 1);
        Map<Row, Goal> goals = Map.of(row("append"), new Goal.TimesBest(10));

        assertThat(both.about("cairn-other", goals).orElseThrow().markdown())
                .contains("5.00x | 10x the best |     50%");
        assertThat(both.about("cairn-absent", goals)).isEmpty();
        assertThat(both.markdown()).doesNotContain("vs cairn");

        both.add(row("read").withGoal(new Goal.ShareOfPeer(90, "cairn-other")), "cairn", 1);
        assertThat(both.markdown()).contains("vs cairn-other");
    }

    @Test
    void aNearMissIsNotRoundedUp() {
        add(row("rename:1"), 1999, 5000, 1000);

        assertThat(cells()).endsWith("1.99x", "2x hdfs-ha", "99%");
    }

    @Test
    void theHarderOfTwoGoalsCountsAndBothAreNeeded() {
        add(row("write"), 450, 100, 100);
        assertThat(cells()).endsWith("");

        report.add(Limit.THREE_COPIES, 1000);
        assertThat(cells()).endsWith("50%");
    }

    @Test
    void aRowThatOnlyCairnHasLeavesThePeersBlank() {
        report.add(row("pipelined-stat"), "cairn", 125_000);

        assertThat(cells()).containsExactly("125,000", "", "", "", "", "250,000", "50%");
    }

    @Test
    void aRateIsHeldAgainstThePeersTimeForOneSyncedAppend() {
        report.add(new Row("Records/s", false, List.of(new Goal.TimesAppender(10, "hdfs"))), "cairn", 30_000);
        assertThat(cells()).endsWith("10x the synced appends of hdfs", "");

        report.add(row("append:1"), "hdfs", 0.5);
        assertThat(cells()).endsWith("150%");
    }

    @Test
    void detailsStandApartAndTheChartGoesByTheBestPeer() {
        Trial stat = Trial.select(List.of("stat:1")).getFirst();
        add(Row.of(stat), 300, 100, 200);
        Row.detailsOf(stat, new Result(300, 1000, 0.05, 2)).forEach((row, figure) -> report.add(row, "cairn", figure));

        assertThat(report.markdown()).doesNotContain("p99");
        assertThat(report.details())
                .containsPattern("p99 of a step, ms\\) +\\| +2.00 ")
                .containsPattern("per step\\) +\\| +50.0 ");
        assertThat(report.bars()).containsExactly(new Chart.Bar("Stat (files/s)", 1.5));
        assertThat(Chart.of(Map.of("<API>", report.bars()))).contains("&lt;API>", ">1.50x<");
    }

    private void add(Row row, double cairn, double hdfs, double highlyAvailable) {
        report.add(row, "cairn", cairn);
        report.add(row, "hdfs", hdfs);
        report.add(row, "hdfs-ha", highlyAvailable);
    }

    private List<String> cells() {
        String firstRow = report.markdown().lines().toList().get(2);
        return Arrays.stream(firstRow.split("\\|")).skip(2).map(String::strip).toList();
    }

    private static Row row(String trial) {
        return Row.of(Trial.select(List.of(trial)).getFirst());
    }
}
