package io.cairn.bench.links;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class LinkReportTest {
    @Test
    void linksAreHeldAgainstTheirLimit() {
        LinkReport links = new LinkReport(16);
        links.add(LinkWork.WRITE, 1, 10);
        links.add(LinkWork.WRITE, 16, 50);
        links.add(LinkWork.APPEND, 16, 10);

        assertThat(links.markdown().lines().skip(2).map(line -> line.replaceAll(" +", " ")))
                .containsExactly(
                        "| Write separate files | 1 | 10.0 | 12.5 | 80% |",
                        "| Write separate files | 16 | 50.0 | 66.7 | 75% |",
                        "| Append to one file | 16 | 10.0 | 12.5 | 80% |");
    }
}
