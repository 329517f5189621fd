package io.cairn.node.raft;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.consensus.Leadership;
import io.cairn.consensus.LeadershipListener;
import io.cairn.consensus.memory.MemoryGroup;
import io.cairn.manager.member.Seats;
import io.cairn.protocol.Defaults;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.Roster;
import io.cairn.protocol.wire.Seat;
import org.junit.jupiter.api.Test;

class MembershipStepTest implements LeadershipListener {
    private final MemoryGroup group = new MemoryGroup("node1", () -> 0);
    private final MembershipStep step = new MembershipStep(Seats.MANAGER, "node1");
    private long term;

    @Test
    void aLeaderThatIsElectedAgainDoesNotGiveWayTwiceToTheSameWish() {
        group.start(Runnable::run, this);
        group.elect();
        group.addMember("node2").join();

        assertThat(handsOver(true)).isTrue();
        group.elect();
        assertThat(handsOver(true)).isFalse();

        assertThat(handsOver(false)).isFalse();
        assertThat(handsOver(true)).isTrue();
    }

    @Test
    void aShardsLeaderThatIsDownGivesWayButNotWithoutEnd() {
        MembershipStep ofShard = new MembershipStep(Defaults.ROOT_SHARD, "node1");
        group.start(Runnable::run, this);
        group.elect();
        group.addMember("node2").join();
        assertThat(givesWay(ofShard, true, true)).isFalse();
        assertThat(givesWay(ofShard, false, false)).isFalse();

        for (int election = 0; election < 3; election++) {
            assertThat(givesWay(ofShard, false, true)).isTrue();
            group.elect();
        }
        assertThat(givesWay(ofShard, false, true)).isFalse();

        assertThat(givesWay(ofShard, true, true)).isFalse();
        assertThat(givesWay(ofShard, false, true)).isTrue();
    }

    private boolean givesWay(MembershipStep ofShard, boolean isUp, boolean otherIsUp) {
        Seat seat = Seat.newBuilder()
                .setGroup(Defaults.ROOT_SHARD)
                .setState(Seat.State.VOTING)
                .build();
        Roster roster = Roster.newBuilder()
                .addNodes(node("node1", false).setUp(isUp).addSeats(seat))
                .addNodes(node("node2", false).setUp(otherIsUp).addSeats(seat))
                .build();
        return ofShard.take(group, term, roster, false).isPresent()
                && group.leader().isEmpty();
    }

    private boolean handsOver(boolean preferred) {
        Roster roster = Roster.newBuilder()
                .addNodes(node("node1", false))
                .addNodes(node("node2", preferred))
                .build();
        return step.take(group, term, roster, false).isPresent()
                && group.leader().isEmpty();
    }

    private static Node.Builder node(String name, boolean preferred) {
        return Node.newBuilder()
                .setName(name)
                .setUp(true)
                .addSeats(Seat.newBuilder()
                        .setGroup(Seats.MANAGER)
                        .setState(Seat.State.VOTING)
                        .setPreferred(preferred));
    }

    @Override
    public void gained(Leadership leadership) {
        term = leadership.term();
    }

    @Override
    public void lost() {}
}
