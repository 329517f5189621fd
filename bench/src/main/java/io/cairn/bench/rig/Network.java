package io.cairn.bench.rig;

import com.sun.security.auth.module.UnixSystem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * A site's network namespace, which has no route out. A file in the site names it, and keeps its identity from being
 * reused. Mounts that are made inside are visible outside.
 */
public record Network(Site site) {
    /** For servers that refuse loopback addresses. It exists only inside. */
    public static final String ADDRESS = "10.77.0.1";

    private static final String LINKS = """
            link add inner type veth peer name outer
            address add %s/32 dev inner
            link set lo up
            link set inner up
            link set outer up
            """.formatted(ADDRESS);

    public static void requireRoot() throws IOException {
        if (new UnixSystem().getUid() != 0) {
            throw new IOException("this needs root, to make network namespaces. Run it with sudo.");
        }
    }

    public void create() throws IOException, InterruptedException {
        requireRoot();
        Path links = site.write("links", LINKS);
        Files.createFile(file());
        site.run("unshare", new ProcessBuilder("unshare", "--net=" + file(), "ip", "-batch", links.toString()));
    }

    boolean exists() {
        return Files.exists(file());
    }

    Path file() {
        return site.directory().resolve("network");
    }

    public ProcessBuilder inside(String... command) {
        return inside(List.of(command));
    }

    public ProcessBuilder inside(List<String> command) {
        return new ProcessBuilder(Stream.concat(Stream.of("nsenter", "--net=" + file()), command.stream())
                .toList());
    }

    /** Everything that runs inside, daemons that have left their parents included. */
    public Processes residents() {
        return new Processes(ProcessHandle.allProcesses().filter(this::holds).toList());
    }

    /** The files of the sockets that residents listen on under {@code /var/run/gluster}, where GlusterFS leaves them. */
    List<Path> sockets() {
        for (ProcessHandle resident : residents().all()) {
            try {
                return Files.readAllLines(Path.of("/proc/" + resident.pid() + "/net/unix")).stream()
                        .map(line -> line.substring(line.lastIndexOf(' ') + 1))
                        .filter(name -> name.startsWith("/var/run/gluster/"))
                        .map(Path::of)
                        .toList();
            } catch (IOException _) {
                // It has ended. Every resident sees the same list.
            }
        }
        return List.of();
    }

    private boolean holds(ProcessHandle process) {
        try {
            return Files.isSameFile(file(), Path.of("/proc/" + process.pid() + "/ns/net"));
        } catch (IOException _) {
            return false; // The process has ended, or the site has no namespace.
        }
    }
}
