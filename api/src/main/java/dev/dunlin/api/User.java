package dev.dunlin.api;

/** @param hasPassword whether the user can log in; one without uses tokens only */
public record User(String name, Role role, boolean hasPassword) {}
