package io.cairn.consensus;

/**
 * One decision. It reads its own writes and those of every transaction handed to {@link Leadership#commit} before it.
 * Writes are only buffered, so a transaction that is dropped leaves nothing to undo.
 */
public interface Transaction extends Reader {
    /** The most that one transaction may write, counting keys, encoded values and 9 bytes for each row. */
    int MAX_BYTES = 2 << 20;

    <V> void put(Table<V> table, Key key, V value);

    void delete(Table<?> table, Key key);

    /** Counted as for {@link #MAX_BYTES}, but a row that is written twice counts twice. */
    long writtenBytes();

    /** Forgets the writes but not what was read, so that a refusal can still be committed before it is sent. */
    void discardWrites();
}
