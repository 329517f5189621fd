package io.cairn.client;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CairnPathTest {
    @ParameterizedTest
    @CsvSource({"'', /", "///, /", "a, /a", "/a/b/, /a/b", "//a//b//, /a/b", "/a/../b/., /a/../b/."})
    void ordinaryVariationsNameTheSamePath(String typed, String meant) {
        assertThat(CairnPath.of(typed)).hasToString(meant).isEqualTo(CairnPath.of(meant));
    }

    @Test
    void aPathIsItsParentAndItsName() {
        CairnPath path = CairnPath.of("/logs").resolve("/día");
        assertThat(path.name()).isEqualTo("día");
        assertThat(path.parent()).contains(CairnPath.of("/logs"));
        assertThat(CairnPath.of("/logs").parent()).contains(CairnPath.ROOT);
        assertThat(CairnPath.ROOT.parent()).isEmpty();
    }

    @Test
    void aNameThatIsNotUtf8KeepsItsBytes() {
        byte[] gbk = {(byte) 0xCE, (byte) 0xC4, (byte) 0xBC, (byte) 0xFE};
        assertThat(CairnPath.of("/a").resolve(gbk).nameBytes()).isEqualTo(gbk);
    }
}
