package io.cairn.metadata;

import java.util.Map;
import java.util.NavigableMap;
import java.util.SortedMap;
import java.util.TreeMap;

/** What a tree should show. A snapshot here is a plain deep copy. */
final class SnapshotModel {
    static final class Node {
        /** Null for a file. */
        final SortedMap<String, Node> children;
        /** By object index: which write it has. */
        final NavigableMap<Long, Integer> marks = new TreeMap<>();

        int mode;

        Node(boolean directory) {
            children = directory ? new TreeMap<>() : null;
            mode = directory ? 0755 : 0644;
        }

        boolean isDirectory() {
            return children != null;
        }

        Node copy(Map<Node, Node> copies) {
            Node copy = copies.get(this);
            if (copy == null) {
                copy = new Node(isDirectory());
                copies.put(this, copy);
                copy.mode = mode;
                copy.marks.putAll(marks);
                if (isDirectory()) {
                    for (Map.Entry<String, Node> child : children.entrySet()) {
                        copy.children.put(child.getKey(), child.getValue().copy(copies));
                    }
                }
            }
            return copy;
        }
    }

    private final Node root = new Node(true);

    /** By path, parents first. The root's is empty. */
    SortedMap<String, Node> all() {
        SortedMap<String, Node> all = new TreeMap<>();
        collect("", root, all);
        return all;
    }

    Node at(String path) {
        Node node = root;
        for (String name : path.split("/", -1)) {
            node = name.isEmpty() || node == null ? node : node.children.get(name);
        }
        return node;
    }

    void put(String path, Node node) {
        int slash = path.lastIndexOf('/');
        at(path.substring(0, slash)).children.put(path.substring(slash + 1), node);
    }

    Node remove(String path) {
        int slash = path.lastIndexOf('/');
        return at(path.substring(0, slash)).children.remove(path.substring(slash + 1));
    }

    private static void collect(String path, Node node, Map<String, Node> all) {
        all.put(path, node);
        if (node.isDirectory()) {
            node.children.forEach((name, child) -> collect(path + "/" + name, child, all));
        }
    }
}
