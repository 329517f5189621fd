package io.cairn.bench.contender;

import io.cairn.bench.options.Options;
import io.cairn.bench.rig.MountPoint;
import io.cairn.bench.rig.Site;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Cairn as {@code cairn up} starts it and {@code cairn mount} shows it. As a program, it starts the nodes. */
public final class CairnMount extends Mounted {
    public static final String WITHOUT_TRASH = "cairn-no-trash";
    public static final String WRITE_BEHIND = "cairn-write-behind";

    private final Path repository;
    private final Options options;
    private final String name;

    public CairnMount(Path repository, Site site, Options options, String name) {
        super(site);
        this.repository = repository;
        this.options = options;
        this.name = name;
    }

    /** Takes the repository, the site's directory and first port, and options for the nodes' JVMs. */
    static void main(String[] arguments) throws IOException {
        Site site = new Site(Path.of(arguments[1]), Integer.parseInt(arguments[2]));
        new CairnCluster(Path.of(arguments[0]), site, List.of(arguments).subList(3, arguments.length)).start();
    }

    @Override
    void startAndMount() throws IOException, InterruptedException {
        List<String> up = Site.program(
                CairnMount.class, repository.toString(), site.directory().toString(), String.valueOf(site.port(0)));
        site.run("up", network.inside(Site.java(up, options.nodeJvm())));
        if (name.equals(WITHOUT_TRASH)) {
            cairn("policy", List.of("--trash", "0"), "/");
        }
        List<String> flags = new ArrayList<>(options.mountOptions());
        if (name.equals(WRITE_BEHIND)) {
            flags.add("--write-behind");
        }
        cairn("mount", flags, mountPoint.toString());

        for (ProcessHandle daemon : MountPoint.daemonsAmong(network.residents()).all()) {
            System.err.println("The mount is process " + daemon.pid());
            if (!options.mountJcmd().isEmpty()) {
                String jcmd =
                        Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
                site.run("jcmd", new ProcessBuilder(jcmd, String.valueOf(daemon.pid()), options.mountJcmd()));
                site.output("jcmd").forEach(System.err::println);
            }
        }
    }

    @Override
    public void stop() throws IOException, InterruptedException {
        cairn("umount", List.of(), mountPoint.toString());
    }

    @Override
    public void emptyTrash() throws IOException, InterruptedException {
        cairn("trash", List.of(), "empty");
    }

    private void cairn(String verb, List<String> flags, String operand) throws IOException, InterruptedException {
        List<String> command =
                new ArrayList<>(List.of(repository.resolve("cairn").toString(), verb));
        command.addAll(flags);
        command.add(operand);
        ProcessBuilder builder = network.inside(command);
        builder.environment().put("CAIRN_HOME", CairnCluster.home(site).toString());
        builder.environment().remove("CAIRN_CREDENTIAL");
        site.run(verb, builder);
    }
}
