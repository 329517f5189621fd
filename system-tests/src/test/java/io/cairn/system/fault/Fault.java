package io.cairn.system.fault;

import io.cairn.system.fault.load.Load;
import io.cairn.system.fault.rig.Machine;
import io.cairn.system.fault.rig.Network;
import io.cairn.system.fault.rig.Rig;
import io.cairn.system.fault.rig.Volume;
import java.io.IOException;
import java.util.List;
import java.util.Locale;

/** The kinds of fault, each with its share of a run and the way to inflict it. */
enum Fault {
    KILL(2, true),
    FREEZE(2, true),
    /** Every write to a node's volume blocks, while its process runs on. */
    HUNG_DISK(1, true),
    /** A node can reach nobody. */
    ISOLATE(2, true),
    /** Two ways, between a node and one or all of its peers. Clients still reach it. */
    PARTITION(3, true),
    ONE_WAY(3, true),
    /** One way or two, between a node and the clients. */
    CLIENT_CUT(2, false),
    POWER_ONE(1, true),
    POWER_ALL(2, false),
    FLIP_BITS(1, false),
    FULL_DISK(1, false);

    /** Less than the store keeps in reserve, and enough for the node's other files. */
    private static final long NEARLY_NOTHING = 40 << 20;

    /** Ends a fault. */
    interface Cure {
        void apply() throws IOException;
    }

    /** How many of every 20 faults are of this kind. */
    final int share;
    /** Whether clients must get on while it lasts. */
    final boolean isRiddenOut;

    Fault(int share, boolean isRiddenOut) {
        this.share = share;
        this.isRiddenOut = isRiddenOut;
    }

    boolean endsProcess() {
        return this == KILL || this == POWER_ONE || this == POWER_ALL;
    }

    Cure inflict(Machine victim, Rig rig, Load load) throws IOException {
        Network network = rig.network();
        return switch (this) {
            case KILL -> {
                victim.kill();
                yield victim::start;
            }
            case FREEZE -> {
                victim.freeze();
                yield victim::thaw;
            }
            case HUNG_DISK -> rig.hang(victim.disks().getFirst().volume())::close;
            case ISOLATE -> {
                rig.allBut(victim).forEach(peer -> network.cut(victim.party(), peer.party()));
                network.cut(victim.party(), network.clients());
                yield network::heal;
            }
            case PARTITION -> {
                somePeers(victim, rig).forEach(peer -> network.cut(victim.party(), peer));
                yield network::heal;
            }
            case ONE_WAY -> cutOneWay(victim.party(), somePeers(victim, rig), rig);
            case CLIENT_CUT -> cutOneWay(victim.party(), List.of(network.clients()), rig);
            case POWER_ONE -> {
                rig.cutPower(List.of(victim));
                yield victim::start;
            }
            case POWER_ALL -> {
                rig.cutPower(rig.machines());
                yield () -> rig.start(rig.machines());
            }
            case FLIP_BITS -> {
                // Always on one node, so that damage cannot add up to all copies of the same bytes.
                Machine rotting = rig.machines().getLast();
                rig.note("flipped " + rotting.disks().getFirst().flipBits(0.3, rig.random()) + " bits on " + rotting);
                yield load::mendCodedData;
            }
            case FULL_DISK -> fill(victim, rig, load);
        };
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    private static List<Network.Party> somePeers(Machine victim, Rig rig) {
        List<Network.Party> peers =
                rig.allBut(victim).stream().map(Machine::party).toList();
        return rig.random().nextBoolean()
                ? peers
                : List.of(peers.get(rig.random().nextInt(peers.size())));
    }

    private static Cure cutOneWay(Network.Party victim, List<Network.Party> others, Rig rig) throws IOException {
        Network network = rig.network();
        boolean outward = rig.random().nextBoolean();
        boolean wholeCalls = rig.random().nextBoolean();
        for (Network.Party other : others) {
            // No node calls a client, so there the calls that are cut always go inward.
            boolean out = outward && !(wholeCalls && other.equals(network.clients()));
            Network.Party from = out ? victim : other;
            Network.Party to = out ? other : victim;
            rig.note("dropping %s from %s to %s".formatted(wholeCalls ? "calls" : "packets", from, to));
            if (wholeCalls) {
                network.cutCalls(from, to);
            } else {
                network.cutPackets(from, to);
            }
        }
        return network::heal;
    }

    private static Cure fill(Machine victim, Rig rig, Load load) throws IOException {
        Volume volume = victim.disks().getFirst().volume();
        boolean toTheBrim = rig.random().nextInt(3) == 0;
        rig.note(toTheBrim ? "leaving no byte" : "leaving less than the reserve");
        load.setDiskIsFull(true);
        volume.fill(toTheBrim ? 0 : NEARLY_NOTHING);
        return () -> {
            volume.unfill();
            load.setDiskIsFull(false);
        };
    }
}
