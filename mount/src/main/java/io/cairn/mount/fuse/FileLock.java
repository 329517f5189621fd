package io.cairn.mount.fuse;

/** A range that is locked, or to be unlocked. It includes {@code last}. */
public record FileLock(Type type, long start, long last, int pid) {
    /** F_RDLCK, F_WRLCK and F_UNLCK. */
    public enum Type {
        READ(0),
        WRITE(1),
        UNLOCK(2);

        final int number;

        Type(int number) {
            this.number = number;
        }

        static Type of(int number) {
            return number == READ.number ? READ : number == WRITE.number ? WRITE : UNLOCK;
        }
    }
}
