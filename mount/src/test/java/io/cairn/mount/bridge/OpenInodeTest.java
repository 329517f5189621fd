package io.cairn.mount.bridge;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class OpenInodeTest {
    private final OpenInode file = new OpenInode(false);

    @Test
    void pagesAreKeptOnlyOnceTheyWereReadUnderCache() {
        file.gainCache();
        assertThat(file.mayKeepPages()).isFalse();
        file.fill();
        assertThat(file.mayKeepPages()).isTrue();
        file.write();
        assertThat(file.mayKeepPages()).isFalse();
    }

    @Test
    void pagesThatWereReadWithoutCacheStaySuspectUntilTheyAreDropped() {
        file.fill();
        file.gainCache();
        assertThat(file.isSuspect()).isTrue();
        file.beginCleansing().run();
        assertThat(file.isSuspect()).isFalse();
    }

    @Test
    void anInvalidationDoesNotVouchForWhatHappensDuringIt() {
        file.fill();
        file.gainCache();
        Runnable finish = file.beginCleansing();
        file.loseCache();
        file.gainCache();
        finish.run();
        assertThat(file.isSuspect()).isTrue();
    }
}
