<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="shop.CartTest" tests="3" failures="0" time="1.97" timestamp="2026-09-17T10:00:00">
  <testcase classname="shop.CartTest" name="adds" time="0.14"/>
  <testcase classname="shop.CartTest" name="refunds" time="1.5"/>
  <testcase classname="shop.CartTest" name="empties" time="0.33"/>
</testsuite>
