package io.cairn.client.file;

/** Memory that all of a client's files share. */
final class Budget {
    private final long limit;
    private long used;

    Budget(long limit) {
        this.limit = limit;
    }

    void take(long bytes) {
        used += bytes;
    }

    void giveBack(long bytes) {
        used -= bytes;
    }

    boolean isSpent() {
        return used >= limit;
    }
}
