package io.cairn.bench.contender;

import io.cairn.bench.driver.CephSubject;
import io.cairn.bench.rig.Network;
import io.cairn.bench.rig.Site;
import io.cairn.cli.bench.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/** CephFS from Debian's packages: a monitor, a manager, a metadata server and three BlueStore daemons, used through libcephfs. */
public final class CephFs implements Contender {
    public static final String NAME = "cephfs";

    private static final int STORAGE_DAEMONS = 3;
    private static final String MONITOR = "v2:" + Network.ADDRESS + ":3300";

    private final Site site;
    private final Network network;
    private final Path settings;

    public CephFs(Site site) {
        this.site = site;
        this.network = new Network(site);
        this.settings = site.directory().resolve("ceph.conf");
    }

    @Override
    public void install() throws IOException {
        Mounted.requirePackages(
                "ceph-mon ceph-mgr ceph-osd ceph-mds libcephfs2",
                "/usr/bin/ceph-mon",
                "/usr/bin/ceph-mgr",
                "/usr/bin/ceph-osd",
                "/usr/bin/ceph-mds");
    }

    @Override
    public void start() throws IOException, InterruptedException {
        network.create();
        String cluster = UUID.randomUUID().toString();
        configure(cluster);
        String monitors = site.directory().resolve("monmap").toString();
        run("monmaptool", "--create", "--fsid", cluster, "--addv", "a", "[" + MONITOR + "]", monitors);
        run("ceph-mon", "--mkfs", "-i", "a", "--monmap", monitors);
        site.start("mon", command("ceph-mon", "-f", "-i", "a", "--public-addr", MONITOR));
        startDaemon("mgr", "a");
        for (int number = 0; number < STORAGE_DAEMONS; number++) {
            String disk = UUID.randomUUID().toString();
            run("ceph", "osd", "new", disk, Integer.toString(number));
            Files.createDirectories(site.directory().resolve("osd." + number));
            run("ceph-osd", "-i", Integer.toString(number), "--mkfs", "--osd-uuid", disk);
            startDaemon("osd", Integer.toString(number));
        }
        run("ceph", "osd", "pool", "create", "meta", "16");
        run("ceph", "osd", "pool", "create", "data", "32");
        run("ceph", "fs", "new", "fs", "meta", "data");
        startDaemon("mds", "a");
        site.await("mds.a", this::isReady);
    }

    @Override
    public List<String> driverPrefix() {
        return network.inside().command();
    }

    @Override
    public List<String> driverArguments() {
        return Site.program(CephSubject.class, settings.toString());
    }

    /** It has no shell, and its client's cache of attributes cannot be turned off. */
    @Override
    public boolean takesPartIn(String id) {
        return !id.equals(SHELL) && !id.startsWith(Workload.STAT.id());
    }

    @Override
    public ProcessBuilder listRoot() {
        throw new UnsupportedOperationException("CephFS has no command that lists a directory");
    }

    @Override
    public void stopCaching() throws IOException, InterruptedException {
        run("ceph", "tell", "osd.*", "config", "set", "bluestore_default_buffered_read", "false");
        run("ceph", "tell", "osd.*", "cache", "drop");
    }

    @Override
    public void awaitPurge() throws IOException, InterruptedException {
        site.await("mds.a", this::hasPurged);
    }

    @Override
    public boolean compilesAsItRuns() {
        return false;
    }

    private void configure(String cluster) throws IOException {
        Files.writeString(settings, """
            [global]
            fsid = %1$s
            mon_host = [%2$s]
            public_addr = %3$s
            auth_cluster_required = none
            auth_service_required = none
            auth_client_required = none
            run_dir = %4$s
            crash_dir = %4$s
            log_file = %4$s/$name.ceph.log
            mon_cluster_log_file = %4$s/cluster.log
            mon_data = %4$s/$name
            mgr_data = %4$s/$name
            mds_data = %4$s/$name
            osd_data = %4$s/$name
            mgr_initial_modules = iostat
            osd_crush_chooseleaf_type = 0
            osd_pool_default_pg_autoscale_mode = off
            bluestore_block_size = 10G
            """.formatted(cluster, MONITOR, Network.ADDRESS, site.directory()));
    }

    private void startDaemon(String kind, String id) throws IOException {
        Files.createDirectories(site.directory().resolve(kind + "." + id));
        site.start(kind + "." + id, command("ceph-" + kind, "-f", "-i", id));
    }

    private boolean isReady() throws IOException, InterruptedException {
        run("ceph", "status");
        List<String> status = site.output("ceph").toList();
        return status.stream().anyMatch(line -> line.contains("1/1 daemons up"))
                && status.stream().anyMatch(line -> line.matches(".*pgs: +\\d+ active\\+clean"));
    }

    private boolean hasPurged() throws IOException, InterruptedException {
        run("ceph", "daemon", "mds.a", "flush", "journal");
        run("ceph", "daemon", "mds.a", "perf", "dump");
        return site.output("ceph").noneMatch(line -> line.matches(" *\"(num_strays|pq_executing)\": [1-9].*"));
    }

    private void run(String program, String... arguments) throws IOException, InterruptedException {
        site.run(program, command(program, arguments));
    }

    private ProcessBuilder command(String program, String... arguments) {
        List<String> words = new ArrayList<>(List.of("/usr/bin/" + program));
        words.addAll(List.of(arguments));
        ProcessBuilder command = network.inside(words);
        command.environment().put("CEPH_CONF", settings.toString());
        return command;
    }
}
