package io.cairn.bench.contender;

import io.cairn.bench.rig.Network;
import io.cairn.bench.rig.Site;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** MooseFS from Debian's packages: a master and three chunkservers, with its strictest settings for syncs. */
public final class MooseFs extends Mounted {
    public static final String NAME = "moosefs";

    private static final String EMPTY_METADATA = "/var/lib/mfs/metadata.mfs.empty";
    private static final int CHUNKSERVERS = 3;

    public MooseFs(Site site) {
        super(site);
    }

    @Override
    public boolean compilesAsItRuns() {
        return false;
    }

    @Override
    public void install() throws IOException {
        requirePackages(
                "moosefs-master moosefs-chunkserver moosefs-client fuse3",
                EMPTY_METADATA,
                "/usr/sbin/mfschunkserver",
                "/usr/bin/mfsmount");
    }

    @Override
    void startAndMount() throws IOException, InterruptedException {
        startMaster();
        for (int number = 1; number <= CHUNKSERVERS; number++) {
            startChunkserver(number);
        }
        site.awaitLog("master", "chunkserver register end", CHUNKSERVERS);
        String root = mountPoint.toString();
        mount("mfsmount", "-f", "-H", Network.ADDRESS, "-o", "mfsnice=0,mfsallowoomkiller", root);
        site.run("goal", network.inside("mfssetgoal", "3", root));
        site.run("trash", network.inside("mfssettrashtime", "0", root));
        site.await("replicas", this::writesThreeReplicas);
    }

    /** It deletes chunks a few at a time, minutes later. */
    @Override
    public boolean freesSpaceSoon() {
        return false;
    }

    private void startMaster() throws IOException, InterruptedException {
        Path configuration = configure("master", """
                EXPORTS_FILENAME=%s
                TOPOLOGY_FILENAME=%s
                CHANGELOG_SAVE_MODE=2
                """.formatted(
                        site.write("exports.cfg", Network.ADDRESS + " / rw,alldirs,admin,maproot=0:0\n"),
                        site.write("topology.cfg", "")));
        Files.copy(Path.of(EMPTY_METADATA), site.directory().resolve("master/metadata.mfs"));
        site.start("master", network.inside("mfsmaster", "-f", "-c", configuration.toString()));
        site.awaitLog("master", "initialized properly", 1);
    }

    private void startChunkserver(int number) throws IOException {
        String name = "chunkserver" + number;
        Path disk = Files.createDirectory(site.directory().resolve("disk" + number));
        Path configuration = configure(name, """
                MASTER_HOST=%s
                CSSERV_LISTEN_PORT=%d
                HDD_CONF_FILENAME=%s
                HDD_FSYNC_BEFORE_CLOSE=1
                """.formatted(
                        Network.ADDRESS, site.port(number), site.write("disk" + number + ".cfg", disk + "\n")));
        site.start(name, network.inside("mfschunkserver", "-f", "-c", configuration.toString()));
    }

    /** Like the other systems, it gets no priority over the rest of the machine. */
    private Path configure(String name, String settings) throws IOException {
        return site.write(
                name + ".cfg",
                settings + """
                WORKING_USER=root
                WORKING_GROUP=root
                NICE_LEVEL=0
                DISABLE_OOM_KILLER=0
                DATA_PATH=%s
                """.formatted(Files.createDirectory(site.directory().resolve(name))));
    }

    /** Until every chunkserver has reported its space, new files silently get fewer. */
    private boolean writesThreeReplicas() throws IOException, InterruptedException {
        Path probe = Files.writeString(mountPoint.resolve("probe"), "probe");
        site.run("replicas", network.inside("mfsfileinfo", probe.toString()));
        Files.delete(probe);
        return site.output("replicas")
                        .filter(line -> line.contains("status:VALID"))
                        .count()
                == CHUNKSERVERS;
    }
}
