package io.cairn.system.fault;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.client.Cairn;
import io.cairn.client.CairnPath;
import io.cairn.protocol.wire.BalanceStep;
import io.cairn.system.fault.rig.Layout;
import io.cairn.system.fault.rig.Machine;
import io.cairn.system.fault.rig.Quotas;
import io.cairn.system.fault.rig.Rig;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** The balancer, with real loads: each node has a quota of CPU time. */
class OverloadTest {
    @Slow
    @Test
    void theManagerAndTheShardLeaveANodeThatAnotherProgramTakes() throws Exception {
        Rig.run(Layout.ofNodes(3), rig -> {
            Cairn cairn = rig.connect();
            cairn.balancing().turn(false);
            Quotas quotas = Quotas.give(rig, 0.12);
            Machine manager = rig.managerLeader();
            quotas.crowd(manager);
            rig.awaitStatus(
                    "the overload to show",
                    status -> status.getNodesList().stream()
                            .anyMatch(node -> node.getUsage().getOverloaded()
                                    && node.getNode().getName().equals(manager.name())));
            assertThat(rig.managerLeader()).isEqualTo(manager);

            cairn.balancing().turn(true);

            rig.awaitStatus(
                    "both to leave",
                    status -> status.getWritable()
                            && !status.getManager().equals(manager.name())
                            && !status.getShards(0).getLeader().equals(manager.name()));
            cairn.createDirectory(CairnPath.of("/after"));
            BalanceStep step = rig.await(
                            "the effect",
                            () -> cairn.balancing().report().getStepsList().stream()
                                    .filter(each ->
                                            each.getAction().startsWith("Hand the manager from " + manager.name()))
                                    .filter(BalanceStep::hasAfter)
                                    .findFirst(),
                            Optional::isPresent)
                    .orElseThrow();
            assertThat(step.getReason()).contains(manager.name() + " has a load of");
            assertThat(step.getAfter()).isLessThan(step.getBefore());
        });
    }
}
