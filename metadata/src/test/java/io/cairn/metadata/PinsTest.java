package io.cairn.metadata;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.metadata.state.Tables;
import org.junit.jupiter.api.Test;

class PinsTest {
    private final Whereabouts shards = new Whereabouts(3, 0).run("""
            mkdir /t mode: 0777
            mkdir-p /t/in/deep
            create /t/f mode: 0666
            create /t/in/g
            """);

    @Test
    void aPinTakesTheWholeTreeButForOtherPinsAndWhateverComesLater() {
        shards.fill("/t/in", 20).run("""
                mkdir-p /late/x
                set-policy /t/in/deep pin: 1
                relocate /t/in 1,3
                wait 1
                alice> set-policy /t pin: 2   => EPERM
                set-policy /t pin: 5          => EINVAL
                set-policy /t pin: 2
                mv /late /t/late
                wait 5
                relocate /t/in 3              => EBUSY
                relocate /t 2,3               => EBUSY
                """);
        assertThat(shards.homeOf("/t/in/deep")).isEqualTo(1);
        assertThat(shards.stubs()).isEqualTo(2);
        assertThat(shards.homesOf("/t/late")).containsExactly(2);
        assertThat(shards.splitDirectories()).isZero();
        assertThat(shards.root.ask("policy /t/in/g").getPolicy().getPin()).isEqualTo(2);
        assertThat(shards.cluster.shard(2).gate.load().orElseThrow().getHasPins())
                .isTrue();

        shards.run("set-policy /t/in/deep pin: 0\nwait 3");
        assertThat(shards.homesOf("/t")).containsExactly(2);
        shards.run("set-policy /t pin: 0\nrelocate /t 3").arrive();
        assertThat(shards.root.ask("policy /t").getPolicy().getPin()).isZero();
        assertThat(shards.homesOf("/t")).containsExactly(3);
        Recount.rest(shards.cluster);
    }

    @Test
    void progressCountsAPinnedTreeUntilAllOfItHasArrived() {
        shards.fill("/t/in", 20)
                .run("relocate /t/in 1,3\nrelocate /t/in/deep 3")
                .arrive();
        shards.cluster.balances = false;
        shards.run("""
                progress /t           => searching=0
                set-policy /t pin: 2
                """);
        while (shards.root.ask("progress /t").getRelayout().getDirectories() > 0) {
            shards.run("wait 0.002");
        }
        shards.run("wait 0.005");
        assertThat(shards.homesOf("/t")).containsExactly(2);
    }

    @Test
    void aPinOnTheRootTakesAllButItsInode() {
        shards.run("set-policy / pin: 2\nwait 3\ncreate /later");
        assertThat(shards.cluster.shard(1).rows(Tables.ENTRIES)).isEqualTo(1);
        assertThat(shards.isMoving()).isFalse();
        Recount.rest(shards.cluster);
    }

    @Test
    void aPinWaitsForAShardThatIsYetToBeMade() {
        shards.run("set-policy /t pin: 4\nwait 3");
        assertThat(shards.root.ask("progress /t").getRelayout().getDirectories())
                .isPositive();
        assertThat(shards.homesOf("/t")).containsExactly(1);
    }
}
