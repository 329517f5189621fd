package io.cairn.mount.fuse;

/** Linux's error numbers, which are the same on x86-64 and aarch64. */
public enum Errno {
    EPERM(1),
    ENOENT(2),
    EINTR(4),
    EIO(5),
    E2BIG(7),
    EBADF(9),
    EAGAIN(11),
    EACCES(13),
    EBUSY(16),
    EEXIST(17),
    ENODEV(19),
    ENOTDIR(20),
    EISDIR(21),
    EINVAL(22),
    ENOTTY(25),
    EFBIG(27),
    ENOSPC(28),
    EROFS(30),
    ERANGE(34),
    ENAMETOOLONG(36),
    ENOLCK(37),
    ENOSYS(38),
    ENOTEMPTY(39),
    ELOOP(40),
    ENODATA(61),
    EPROTO(71),
    EOPNOTSUPP(95),
    ECONNABORTED(103),
    ENOTCONN(107),
    ESTALE(116),
    EDQUOT(122);

    final int number;

    Errno(int number) {
        this.number = number;
    }
}
