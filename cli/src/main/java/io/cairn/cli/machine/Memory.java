package io.cairn.cli.machine;

import com.sun.management.OperatingSystemMXBean;
import io.cairn.cli.local.NodeJvm;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;

/** How much memory a node may take that has a machine to itself. The rest is better spent on the page cache. */
final class Memory {
    private static final int MIB = 20;

    private Memory() {}

    static List<String> jvmFlags() {
        // In a container or a service with a limit, this is the limit.
        long total =
                ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize() >> MIB;
        List<String> flags = new ArrayList<>(NodeJvm.cacheFlags());
        flags.add("-Xmx" + Math.clamp(total / 16, 512, 2048) + "m");
        flags.add("-XX:MaxDirectMemorySize=" + Math.clamp(total / 8, 1024, 8192) + "m");
        return flags;
    }
}
