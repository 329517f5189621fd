package io.cairn.system.fault;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.storage.chain.Incident;
import io.cairn.system.fault.rig.Layout;
import io.cairn.system.fault.rig.Rig;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class MixedFaultsTest {
    private static final List<Fault> KINDS = List.of(Fault.values());
    private static final Set<Fault> AIMED_AT_THE_LEADER = EnumSet.of(Fault.KILL, Fault.FREEZE, Fault.ISOLATE);

    @Test
    @Tag("ci")
    void oneFaultOfEachKindFailsNoCallAndBreaksNoPromise() throws Exception {
        Rig.run(Layout.ofNodes(3), rig -> {
            List<Fault> faults = new ArrayList<>(KINDS);
            Collections.shuffle(faults, rig.random());
            FaultRun run = new FaultRun(rig);
            for (Fault fault : faults) {
                if (AIMED_AT_THE_LEADER.contains(fault)) {
                    run.inflict(fault, rig.shardLeader(), true);
                } else {
                    run.inflict(fault, 25);
                }
            }
            run.finish();
            System.out.println(run.report());
            assertThat(Evidence.of(rig).count(Incident.LEASE_WAITED_OUT)).isPositive();
        });
    }

    @Test
    void aFullRunHasAtLeast25OfEachKindAnd50PowerLossesOfAllNodes() {
        List<Fault> plan = FaultRun.plan(KINDS, 500, new SplittableRandom(1));
        assertThat(KINDS).allMatch(kind -> Collections.frequency(plan, kind) >= 25);
        assertThat(Collections.frequency(plan, Fault.POWER_ALL)).isEqualTo(50);
    }
}
