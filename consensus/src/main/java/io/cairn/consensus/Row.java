package io.cairn.consensus;

/** One result of a scan. The key is whole: it includes the scan's prefix. */
public record Row<V>(Key key, V value) {}
