package io.cairn.system.fault.load;

import io.cairn.client.CairnPath;
import io.cairn.system.fault.history.Ledger;
import java.io.IOException;

/** A file that nobody looks at while it is written and synced, so that its writer buffers and commits no sync. */
final class LoneWriter implements Workload {
    private static final int MAX_RECORDS = 60;

    private final CairnPath path;
    private Ledger ledger = new Ledger();
    private long size;

    LoneWriter(CairnPath path) {
        this.path = path;
    }

    @Override
    public void prepare(Client client) throws IOException {
        change(client);
    }

    @Override
    public void change(Client client) throws IOException {
        if (ledger.size() == MAX_RECORDS) {
            audit(client);
            startAnew();
        }
        if (size == 0) {
            client.keptOpen(path).truncate(0);
        }
        long value = client.history.newValue();
        byte[] record = Ledger.record(value);
        try {
            client.history.change(() -> client.writeDurably(path, record, size));
        } catch (IOException e) {
            audit(client);
            startAnew();
            throw e;
        }
        ledger.acknowledge(value, size);
        size += record.length;
    }

    @Override
    public void audit(Client client) throws IOException {
        ledger.check(client.witness, path);
    }

    private void startAnew() {
        ledger = new Ledger();
        size = 0;
    }
}
