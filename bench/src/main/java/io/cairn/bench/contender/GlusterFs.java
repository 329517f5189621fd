package io.cairn.bench.contender;

import io.cairn.bench.rig.Network;
import io.cairn.bench.rig.Site;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** GlusterFS from Debian's packages, with its defaults: a volume on three bricks, each a full replica. */
public final class GlusterFs extends Mounted {
    public static final String NAME = "glusterfs";

    private static final int BRICKS = 3;
    private static final String VOLUME = "bench";

    /** The path of a socket is limited to 107 bytes, so it goes by the working directory, which is the site. */
    private static final String SOCKET = "/proc/self/cwd/glusterd.socket";

    public GlusterFs(Site site) {
        super(site);
    }

    @Override
    public boolean compilesAsItRuns() {
        return false;
    }

    @Override
    public void install() throws IOException {
        requirePackages("glusterfs-server fuse3", "/usr/sbin/glusterd");
    }

    @Override
    void startAndMount() throws IOException, InterruptedException {
        for (String directory : List.of("state", "run", "logs")) {
            Files.createDirectory(site.directory().resolve(directory));
        }
        Path management = site.write("glusterd.vol", management());
        site.start("glusterd", inSite(List.of("glusterd", "-N", "-f", management.toString(), "-l", "-")));
        site.awaitLog("glusterd", "end-volume", 1);

        List<String> create = new ArrayList<>(List.of("create", VOLUME, "replica", String.valueOf(BRICKS)));
        for (int brick = 1; brick <= BRICKS; brick++) {
            create.add(Network.ADDRESS + ":" + site.directory().resolve("brick" + brick));
        }
        create.add("force");
        volume(create);
        volume(List.of("start", VOLUME));

        mount("glusterfs", "-N", "-s", Network.ADDRESS, "--volfile-id", VOLUME, "-l", "-", mountPoint.toString());
        site.awaitLog("mount", "attached to remote volume", BRICKS);
    }

    private String management() {
        return """
                volume management
                  type mgmt/glusterd
                  option working-directory %1$s/state
                  option run-directory %1$s/run
                  option logging-directory %1$s/logs
                  option glusterd-sockfile %2$s
                  option transport-type socket
                  option transport.address-family inet
                end-volume
                """.formatted(site.directory(), SOCKET);
    }

    private void volume(List<String> arguments) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(
                List.of("gluster", "--mode=script", "--glusterd-sock=" + SOCKET, "--log-file=logs/cli.log", "volume"));
        command.addAll(arguments);
        site.run("volume", inSite(command));
    }

    private ProcessBuilder inSite(List<String> command) {
        return network.inside(command).directory(site.directory().toFile());
    }
}
