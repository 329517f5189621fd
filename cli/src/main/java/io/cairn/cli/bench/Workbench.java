package io.cairn.cli.bench;

import java.io.IOException;
import java.time.Duration;

/** Runs trials on one system, one at a time. What it leaves in its directory is the caller's to remove. */
public final class Workbench {
    static final int PREPARING_THREADS = 16;

    private final Subject subject;
    private final DataWork data;
    private final MixedWork mixed;
    private final RecordWork records;
    private final SharingWork sharing;
    private final NamespaceWork names;
    private final PipelinedWork pipeline;

    /** The directory must exist and be empty. */
    public Workbench(Subject subject, String directory, Scale scale, Crew crew) {
        Scratch scratch = new Scratch(subject, directory);
        this.subject = subject;
        this.data = new DataWork(subject, scratch, scale, crew);
        this.mixed = new MixedWork(subject, scratch, scale, crew);
        this.records = new RecordWork(scratch, crew);
        this.sharing = new SharingWork(scratch, scale, crew);
        this.names = new NamespaceWork(subject, scratch, scale, crew);
        this.pipeline = new PipelinedWork(scratch, scale.pipelinedFiles(), crew);
    }

    /** Prepares a trial's files, which is not timed, and measures it for about the given time. */
    public Result measure(Trial trial, Duration time) throws IOException {
        int threads = trial.threads();
        return switch (trial.workload()) {
            case WRITE -> data.write();
            case READ -> data.read(time);
            case RANDOM_READ -> data.randomRead(threads, time);
            case APPEND -> data.append(time);
            case RECORD_APPEND -> records.append((Subject.Appending) subject, threads, time);
            case FOLLOW -> sharing.follow((CairnSubject) subject, time);
            case LAZY_WRITE -> sharing.writeLazily((CairnSubject) subject, threads);
            case CREATE -> names.create(threads, time);
            case RENAME -> names.rename(threads, time);
            case DELETE -> names.delete(threads, time);
            case STAT -> names.stat(threads, time);
            case LIST -> names.list(threads, time);
            case SMALL_WRITE -> data.smallWrite(threads, time);
            case SMALL_READ -> data.smallRead(threads, time);
            case MIXED_WRITE -> mixed.write(threads);
            case MIXED_READ -> mixed.read(threads);
            case PIPELINED_STAT -> pipeline.stat((Subject.Pipelined) subject, time);
        };
    }
}
