package io.cairn.simulator.sharing;

import static io.cairn.simulator.Timeline.MILLI;
import static io.cairn.simulator.Timeline.SECOND;

import com.google.protobuf.MessageLite;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.Mutation;
import io.cairn.protocol.wire.ReadObject;
import io.cairn.simulator.Timeline;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Strikes clients, connections, disks and the shard, at once or at a message that is worth waiting for. */
final class Faults {
    private static final List<Long> DURATIONS = List.of(100 * MILLI, 3 * SECOND, 6 * SECOND, 20 * SECOND, 30 * SECOND);

    private final World world;
    private final Timeline time;
    private final Clients clients;
    private long overAt;

    Faults(World world, Clients clients) {
        this.world = world;
        this.time = world.time;
        this.clients = clients;
    }

    void strike() {
        SimulatedBackend client = clients.victim();
        long duration = time.upTo(time.anyOf(DURATIONS));
        overAt = Math.max(overAt, time.now() + duration);
        world.hadOutage |= duration > 5 * SECOND;
        boolean requests = time.chance(0.5);
        int fault = world.below(14);
        world.trace("fault %d strikes %s for %d ms", fault, client.machine, duration / MILLI);
        switch (fault) {
            case 0, 1 -> client.machine.freeze(duration);
            case 2 -> clients.kill(client.machine);
            case 3 -> client.connections.forEach(connection -> connection.stall(requests, duration));
            case 4 -> client.connections.get(world.anyShard().id - 1).stall(requests, duration);
            case 5 -> time.anyOf(client.connections).stall(requests, duration);
            case 6 -> world.anyShard().changeLeader();
            case 7 -> world.anyShard().machine.freeze(duration / 2);
            case 8 -> world.objects.fullUntil = time.now() + duration / 4;
            case 9 -> world.mishap = time.anyOf(List.of(0.0, 0.01, 0.05));
            case 10 -> at(_ -> true, machine -> machine.freeze(duration));
            case 11 -> at(Faults::beginsCarry, machine -> kill(machine, Event.APPENDER_KILLED_BEFORE_CARRY));
            case 12 -> at(Faults::carries, machine -> kill(machine, Event.APPENDER_KILLED_DURING_CARRY));
            default ->
                at(
                        Faults::writes,
                        machine -> time.after(time.upTo(2 * MILLI), () -> {
                            kill(machine, Event.WRITER_KILLED_WITH_LEADER);
                            world.anyShard().changeLeader();
                        }));
        }
    }

    /** Returns when the last fault has ended. */
    void heal() {
        world.mishap = 0;
        world.onSent = (_, _) -> {};
        world.run(Math.max(0, overAt - time.now()));
    }

    private void at(Predicate<MessageLite> trigger, Consumer<Machine> fault) {
        world.onSent = (machine, message) -> {
            if (clients.includes(machine) && trigger.test(message)) {
                world.onSent = (_, _) -> {};
                time.after(0, () -> fault.accept(machine));
            }
        };
    }

    private void kill(Machine machine, Event event) {
        world.count(event);
        clients.kill(machine);
    }

    private static boolean beginsCarry(MessageLite message) {
        return message instanceof ReadObject read && read.getOffset() == World.OBJECT_SIZE;
    }

    private static boolean carries(MessageLite message) {
        return message instanceof Mutation mutation && mutation.getWrite().getIfEmpty();
    }

    private static boolean writes(MessageLite message) {
        return message instanceof Mutation || (message instanceof MetadataRequest request && request.hasCommitWrites());
    }
}
