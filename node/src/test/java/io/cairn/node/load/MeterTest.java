package io.cairn.node.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.cairn.protocol.wire.DiskReport;
import io.cairn.protocol.wire.NodeUsage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.assertj.core.data.Offset;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** On a made-up machine with four processors, of which the process may use two. */
class MeterTest {
    private static final Offset<Double> ROUNDING = within(1e-6);
    private static final String UNIFIED = "30 20 0:26 / /sys/fs/cgroup rw shared:9 - cgroup2 cgroup2 rw";

    @TempDir
    Path root;

    private long now;
    private long ownNanos;
    private Meter meter;

    @BeforeEach
    void describeMachine() throws IOException {
        write("proc/sys/kernel/random/boot_id", "one-boot");
        write("proc/self/status", "Name:\tjava\nCpus_allowed_list:\t0,2-2");
        processors(0, 0, 1);
        meter = new Meter(new Kernel(root), "eth0"::equals, () -> now, () -> ownNanos);
    }

    @Test
    void otherProgramsCountButOnlyOnTheProcessorsThatTheNodeMayUse() throws IOException {
        assertThat(meter.read(List.of()).getCores()).isZero();
        processors(90, 10, 3);

        NodeUsage usage = aSecondLater(0.2);

        assertThat(usage.getCores()).isEqualTo(2);
        assertThat(usage.getCpu()).isCloseTo(0.9, ROUNDING);
        assertThat(usage.getOwnCores()).isCloseTo(0.2, ROUNDING);
    }

    @Test
    void theTightestQuotaAboveTheProcessCountsWithAllThatItsCgroupUses() throws IOException {
        write("proc/self/cgroup", "0::/pod/node");
        write("proc/self/mountinfo", UNIFIED);
        write("sys/fs/cgroup/pod/node/cpu.max", "max 100000");
        write("sys/fs/cgroup/pod/cpu.max", "50000 100000");
        write("sys/fs/cgroup/pod/cpu.stat", "usage_usec 1000000\nnr_throttled 0");
        meter.read(List.of());
        write("sys/fs/cgroup/pod/cpu.stat", "usage_usec 1400000\nnr_throttled 0");
        processors(20, 80, 1);

        NodeUsage usage = aSecondLater(0.1);

        assertThat(usage.getCores()).isEqualTo(0.5);
        assertThat(usage.getCpu()).isCloseTo(0.8, ROUNDING);
        write("proc/self/cgroup", "0::/");
        assertThat(aSecondLater(0.1).getProcessors()).isNotIn(0L, usage.getProcessors());
    }

    @Test
    void withoutAccountsAQuotaThatRunsOutShowsWhatOthersTake() throws IOException {
        write("proc/self/cgroup", "3:cpuset:/\n2:cpuacct:/\n1:cpu:/docker/one\n0::/");
        write(
                "proc/self/mountinfo",
                UNIFIED + "\n31 20 0:27 / /sys/cpuset rw - cgroup cgroup rw,cpuset\n"
                        + "32 20 0:28 /docker/one /sys/cpu rw - cgroup cgroup rw,cpu");
        write("sys/cpu/cpu.cfs_quota_us", "5000");
        write("sys/cpu/cpu.cfs_period_us", "20000");
        write("sys/cpu/cpu.stat", "nr_periods 7\nnr_throttled 5");
        meter.read(List.of());
        write("sys/cpu/cpu.stat", "nr_periods 57\nnr_throttled 50");
        processors(20, 80, 1);
        assertThat(aSecondLater(0.05).getCpu()).isCloseTo(0.9, ROUNDING);

        // A machine with no idle time still gives a small quota its turn, until too many want theirs.
        processors(120, 80, 4);
        assertThat(aSecondLater(0.05).getCpu()).isCloseTo(0.2, ROUNDING);
        processors(220, 80, 40);
        assertThat(aSecondLater(0.05).getCpu()).isCloseTo(1, ROUNDING);
    }

    @Test
    void theNetworkIsTheBusierDirectionOfTheNodesOwnLink() throws IOException {
        write("sys/class/net/eth0/speed", "1000");
        links(0, 0);
        meter.read(List.of());
        links(3000, 5000);

        NodeUsage usage = aSecondLater(0);

        assertThat(usage.getTraffic()).isEqualTo(5000);
        assertThat(usage.getLinkSpeed()).isEqualTo(125_000_000);
    }

    @Test
    void withNoneOfTheKernelsFilesItGoesByItsOwnProcess() {
        meter = new Meter(new Kernel(root.resolve("nothing")), _ -> true, () -> now, () -> ownNanos);
        meter.read(List.of());

        NodeUsage usage = aSecondLater(0.5);

        assertThat(usage.getCpu() * usage.getCores()).isCloseTo(0.5, ROUNDING);
        assertThat(usage.getDisk()).isEqualTo(0.75);
    }

    private NodeUsage aSecondLater(double ownCores) {
        now += 1_000_000_000;
        ownNanos += Math.round(ownCores * 1e9);
        return meter.read(List.of(
                DiskReport.newBuilder().setCapacityBytes(400).setFreeBytes(100).build()));
    }

    private void processors(long busy, long idle, int runnable) throws IOException {
        write("proc/stat", """
                cpu  9 9 9 9 9 9 9 9 0 0
                cpu0 %1$d 0 0 %2$d 0 0 0 0 0 0
                cpu1 0 0 0 %3$d 0 0 0 0 0 0
                cpu2 0 0 %1$d 0 %2$d 0 0 0 0 0
                cpu3 0 0 0 %3$d 0 0 0 0 0 0
                procs_running %4$d""".formatted(busy, idle, busy + idle, runnable));
    }

    private void links(long received, long sent) throws IOException {
        write("proc/net/dev", """
                Inter-|   Receive     |  Transmit
                    lo: %3$d 1 0 0 0 0 0 0 %3$d 1 0 0 0 0 0 0
                  eth0:%1$d 1 0 0 0 0 0 0 %2$d 1 0 0 0 0 0 0""".formatted(received, sent, 100 * sent));
    }

    private void write(String file, String text) throws IOException {
        Files.createDirectories(root.resolve(file).getParent());
        Files.writeString(root.resolve(file), text + "\n");
    }
}
