package io.cairn.system.fault;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cairn.client.Cairn;
import io.cairn.client.CairnPath;
import io.cairn.protocol.Defaults;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.system.fault.load.Load;
import io.cairn.system.fault.rig.Layout;
import io.cairn.system.fault.rig.Machine;
import io.cairn.system.fault.rig.Rig;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

class FailoverTest {
    @Slow
    @Test
    void noCallFailsWhenTheShardsLeaderIsKilledFrozenOrCutOff() throws Exception {
        Rig.run(Layout.ofNodes(3), rig -> loseInEveryWay(Rig::shardLeader, rig));
    }

    @Slow
    @Test
    void noCallFailsWhenTheManagersLeaderIsKilledFrozenOrCutOff() throws Exception {
        Rig.run(Layout.ofNodes(3), rig -> loseInEveryWay(Rig::managerLeader, rig));
    }

    /** Its own calls still work, so Raft sees no reason for another leader. */
    @Slow
    @Test
    void noCallFailsWhenNoNodeCanCallALeader() throws Exception {
        Rig.run(Layout.ofNodes(3), rig -> {
            Load load = Load.start(rig, Load.Pace.STEADY, Set.of(Load.Extra.MOVES));
            for (Machine deaf : rig.machines()) {
                for (Machine caller : rig.allBut(deaf)) {
                    rig.network().cutCalls(caller.party(), deaf.party());
                }
                // One step each may well stay within a shard.
                for (int steps = 0; steps < 20; steps++) {
                    load.awaitProgress();
                }
                rig.network().heal();
                rig.awaitHealth();
            }
            load.finish();
        });
    }

    @Test
    void staleOkReadsAreAnsweredWithNoLeader() throws Exception {
        Rig.run(Layout.ofNodes(3), rig -> {
            CairnPath kept = CairnPath.of("/kept");
            Cairn writer = rig.connect();
            Cairn strict = rig.connect(options -> options.withTimeout(Duration.ofSeconds(2)));
            Cairn lenient = rig.connect(options -> options.withStaleOk(true));
            Machine leader = rig.shardLeader();
            rig.allBut(leader).getFirst().kill();
            writer.createDirectory(kept);
            Machine survivor = rig.allBut(leader).getLast();
            rig.await(
                    "the follower to apply it", () -> rig.observer().hasApplied(survivor, "/kept"), applied -> applied);

            leader.kill();

            assertThatThrownBy(() -> strict.stat(kept)).hasMessageContaining("gave up");
            assertThat(lenient.stat(kept).isDirectory()).isTrue();
            assertThat(lenient.list(CairnPath.ROOT).toList()).hasSize(1);
        });
    }

    /** The founders share both Raft groups, so one is replaced first, which gives each group a member of its own. */
    @Slow
    @Test
    void filesAreCreatedWrittenAndReadWithNoManager() throws Exception {
        Rig.run(Layout.ofDisks(0, 0, 1, 0, 1).withGrace(Duration.ofSeconds(2)), rig -> {
            rig.machine("node1").kill();
            ClusterMap map = RaftSeats.awaitReplacementOf("node1", rig);
            assertThat(map.managers()).containsExactly("node2", "node3", "node4");
            assertThat(map.shards().get(Defaults.ROOT_SHARD).getMembersList())
                    .containsExactly("node2", "node3", "node5");

            rig.machine("node4").kill();
            rig.machine("node2").kill();
            rig.awaitStatus(
                    "no manager",
                    status -> status.getNodesCount() > 0 && status.getManager().isEmpty());

            Load load = Load.start(rig, Load.Pace.STEADY);
            // Long enough for every lease that a manager had a part in to run out.
            Thread.sleep(Duration.ofSeconds(6));
            load.awaitProgress();
            load.finish();
            assertThat(rig.observer().status().getManager()).isEmpty();
        });
    }

    private static void loseInEveryWay(Function<Rig, Machine> leader, Rig rig)
            throws IOException, InterruptedException {
        FaultRun run = new FaultRun(rig);
        for (Fault fault : List.of(Fault.KILL, Fault.FREEZE, Fault.ISOLATE)) {
            run.inflict(fault, leader.apply(rig), true);
        }
        run.finish();
        System.out.println(run.report());
    }
}
