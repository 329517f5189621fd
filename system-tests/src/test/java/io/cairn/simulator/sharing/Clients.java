package io.cairn.simulator.sharing;

import static io.cairn.simulator.Timeline.MILLI;
import static io.cairn.simulator.Timeline.SECOND;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** The clients of a run and their programs. A client that is killed is replaced. */
final class Clients {
    private static final long PATIENCE = 200 * SECOND;

    private final World world;
    private final List<Workload> workloads;
    private final List<SimulatedBackend> living = new ArrayList<>();
    private final List<Program> programs = new ArrayList<>();
    private Machine alone;
    private int started;

    Clients(World world, List<Workload> workloads, int count) {
        this.world = world;
        this.workloads = workloads;
        IntStream.range(0, count).forEach(_ -> start());
    }

    /** Most often the one that works alone, which has the most to lose. */
    SimulatedBackend victim() {
        return living.stream()
                .filter(client -> client.machine.equals(alone) && world.time.chance(0.7))
                .findAny()
                .orElseGet(() -> world.time.anyOf(living));
    }

    boolean includes(Machine machine) {
        return living.stream().anyMatch(client -> client.machine.equals(machine));
    }

    void kill(Machine machine) {
        if (includes(machine)) {
            stop(machine);
            start();
        }
    }

    void stopAll() {
        List.copyOf(living).forEach(client -> stop(client.machine));
    }

    /** Sets one client's programs to work, so that it comes to buffer and cache, or those of many. */
    void burst() {
        if (world.time.chance(0.4) || (alone != null && alone.dead)) {
            alone = world.time.chance(0.6) ? world.time.anyOf(living).machine : null;
        }
        for (Program program : programs) {
            if (!program.machine.dead && (alone == null || program.machine.equals(alone)) && world.time.chance(0.7)) {
                program.work(1 + world.below(6));
            }
        }
    }

    /** Waits for every call, and closes every file. The dead take part, so that they give their buffers back. */
    void finish() {
        awaitIdle();
        programs.forEach(program -> program.perform(program::close));
        awaitIdle();
    }

    /** Has a new client read everything. */
    void audit() {
        SimulatedBackend backend = new SimulatedBackend(world, "auditor", SimulatedShard.ROOT);
        living.add(backend);
        Kernel kernel = new Kernel(world, backend);
        for (Workload workload : workloads) {
            Program program = new Program(world, backend.machine, kernel, workload);
            programs.add(program);
            program.perform(() -> workload.audit(program));
        }
        finish();
    }

    private void awaitIdle() {
        long deadline = world.time.now() + PATIENCE;
        while (programs.stream().anyMatch(Program::isBusy)) {
            world.require(
                    world.time.now() < deadline,
                    "calls hang: %s",
                    programs.stream().filter(Program::isBusy).toList());
            world.run(200 * MILLI);
        }
    }

    private void start() {
        SimulatedBackend backend = new SimulatedBackend(world, "client" + ++started, SimulatedShard.MOUNT);
        living.add(backend);
        Kernel kernel = new Kernel(world, backend);
        for (Workload workload : workloads) {
            for (int left = 1 + world.below(2); left > 0; left--) {
                programs.add(new Program(world, backend.machine, kernel, workload));
            }
        }
    }

    private void stop(Machine machine) {
        world.trace("%s is killed", machine);
        machine.dead = true;
        for (SimulatedBackend client : living) {
            if (client.machine.equals(machine)) {
                client.connections.forEach(Connection::sever);
            }
        }
        living.removeIf(client -> client.machine.dead);
    }
}
