package io.cairn.system.fault.load;

import io.cairn.client.CairnPath;
import io.cairn.client.RecordAppender;
import io.cairn.system.fault.history.Ledger;
import java.io.IOException;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/** A file that several clients append records to. When it has grown long it is checked and started anew. */
final class RecordLog implements Workload {
    private static final int MAX_RECORDS = 1000;

    private final CairnPath path;
    private final ReadWriteLock renewal = new ReentrantReadWriteLock();
    private Ledger ledger = new Ledger();

    RecordLog(CairnPath path) {
        this.path = path;
    }

    @Override
    public void prepare(Client client) throws IOException {
        append(client);
    }

    @Override
    public void change(Client client) throws IOException {
        renewal.readLock().lock();
        try {
            if (ledger.size() < MAX_RECORDS) {
                append(client);
                return;
            }
        } finally {
            renewal.readLock().unlock();
        }
        renewal.writeLock().lock();
        try {
            audit(client);
            ledger = new Ledger();
            client.cairn.truncate(path, 0);
        } finally {
            renewal.writeLock().unlock();
        }
    }

    @Override
    public void audit(Client client) throws IOException {
        ledger.check(client.witness, path);
    }

    private void append(Client client) throws IOException {
        if (client.picksMount()) {
            long value = client.history.newValue();
            client.history.change(() -> client.mount.append(path, Ledger.record(value)));
            ledger.acknowledge(value, Ledger.ANYWHERE);
            return;
        }
        try (RecordAppender appender = client.cairn.appender(path)) {
            for (int left = 1 + client.random.nextInt(5); left > 0; left--) {
                long value = client.history.newValue();
                client.history.change(() -> ledger.acknowledge(value, appender.append(Ledger.record(value))));
            }
        }
    }
}
