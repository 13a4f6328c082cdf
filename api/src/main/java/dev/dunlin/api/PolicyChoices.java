package dev.dunlin.api;

import java.util.List;
import java.util.Map;

/** What a pool's policy can be made of, plugins included. */
public record PolicyChoices(Map<String, Policy> named, List<String> orders, List<String> placements) {}
